"""A game of people at one screen, and agents: its moves, its log, and undo."""

from collections.abc import Mapping
from dataclasses import dataclass

from agents.expert.panel import shipped_file
from experiments.play.people import player_names, seat_people
from experiments.report.narration import Narrator
from experiments.results.replay import Replay
from meeple_sim import Game, MeepleError, State
from meeple_sim.agent.player import Agent
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.guide import Bidding, PlayerNames
from meeple_sim.errors import checked_int, require

SEEDS = 10**9  # from which a new deal's is drawn


def default_agent(game: Game) -> str:
    return "expert" if shipped_file(game).exists() else "mcts"


@dataclass(frozen=True)
class Entry:
    """A move that was played."""

    seat: int
    action: int
    round: str
    private: str  # as the mover saw it
    public: str

    def text(self, viewer: int) -> str:
        return self.private if viewer == self.seat else self.public


class Session:
    def __init__(
        self, state: State, people: int | Mapping[int, str], agent: str, seed: int
    ) -> None:
        """`people` are one seat, or names by seat, which may be empty."""
        self.game: Game = state.game
        given = people if isinstance(people, Mapping) else {people: ""}
        self.people = seat_people(given, self.game.players)
        if len(self.people) == self.game.players:
            agent = "random"  # which is never asked, and so need not be trained
        self.agent = Agent(agent, self.game, checked_int("seed", seed, 0, MAX_SEED))
        self.names = player_names(self.people, self.game.players)
        self.narrator = Narrator(self.game, PlayerNames(self.names))
        self.positions = [state]  # before each move, and then now
        self.log: list[Entry] = []
        self.undo_steps: list[int] = []  # the length of the log at each of the people's commands
        self._limits: dict[int, tuple[str, int]] = {}  # by seat: the lot, and its highest bid

    @property
    def state(self) -> State:
        return self.positions[-1]

    @property
    def seat(self) -> int:
        """Of the person who has the screen: the first that is to move, or else the first."""
        return min(self.people.keys() & self.state.to_move or self.people)

    @property
    def has_curtain(self) -> bool:
        """Whether people share the screen, and must not see each other's turns."""
        definition = self.game.definition
        has_secrets = definition.hidden_information or definition.simultaneous
        return has_secrets and len(self.people) > 1 and not self.state.is_terminal

    @property
    def roles(self) -> list[str]:
        """By seat: the agent, or nothing for a person."""
        return ["" if seat in self.people else self.agent.spec for seat in range(self.game.players)]

    def seen_steps(self) -> list[int]:
        """The places in the log that `seat` may know of: all but others' moves in this turn."""
        if self.state.is_terminal or not self.game.definition.simultaneous:
            return list(range(len(self.log)))
        start = len(self.log)
        while start and not self._begins_turn(start):
            start -= 1
        viewer = self.seat
        return [step for step, entry in enumerate(self.log) if step < start or entry.seat == viewer]

    def told(self) -> list[str]:
        """The log, as `seat` knows it."""
        viewer = self.seat
        return [self.log[step].text(viewer) for step in self.seen_steps()]

    def play(self, action: int | str) -> None:
        step = len(self.log)
        self.record(self.seat, action)
        self.undo_steps.append(step)

    def play_rivals(self) -> None:
        """Let the agents, and any highest bids, move until a person has to decide.

        In a simultaneous turn people go first, and so hear of the agents only afterwards.
        """
        while not self.state.is_terminal:
            seat = self.seat if self.seat in self.state.to_move else self.state.to_move[0]
            if seat not in self.people:
                self.record(seat, self.agent.act(self.state, seat))
                continue
            lot, limit = self._limits.get(seat, ("", 0))
            if (now := self.bidding()) is None or now.lot != lot:
                return
            self.record(seat, now.bid if now.amounts[0] <= limit else now.drop)

    def bidding(self) -> Bidding | None:
        """The auction in which the person must now raise or drop out, if there is one."""
        if self.seat not in self.state.to_move:
            return None
        return self.narrator.guide.bidding(self.state.record, self.seat)

    def bid_caution(self, limit: int) -> str:
        """What the person should confirm before giving this highest bid. A bad one raises."""
        if (bidding := self.bidding()) is None:
            raise MeepleError("there is no auction to bid in")
        amounts = bidding.amounts
        checked_int("the highest bid", limit, amounts[0], amounts[-1])
        most = limit - (limit - amounts[0]) % amounts.step
        return bidding.caution(most) if bidding.caution else ""

    def bid_up_to(self, limit: int) -> None:
        """Raise until the lot is won, or drop out once that would pass `limit`. One undo."""
        self.bid_caution(limit)
        bidding = self.bidding()
        assert bidding is not None
        self._limits[self.seat] = (bidding.lot, limit)
        self.play(bidding.bid)
        self.play_rivals()

    def undo(self) -> None:
        """Take back the last move that a person made, and all that followed by itself."""
        require(bool(self.undo_steps), "there is nothing to undo")
        step = self.undo_steps.pop()
        del self.log[step:], self.positions[step + 1 :]
        self._limits.clear()
        self.rewind_agent()

    def record(self, seat: int, action: int | str) -> None:
        """Add a move to the game. An illegal one raises and changes nothing."""
        before = self.state
        after = self.state.copy()
        action = self.game.action_id(action)
        after.apply(action, seat)
        self._tell_agent(before, seat, action)
        public = self.narrator.tell(before, seat, action, after, openly=False)
        private = public
        if seat in self.people:
            private = self.narrator.tell(before, seat, action, after, openly=True)
        name = self.narrator.round_name(before, len(self.log))
        self.log.append(Entry(seat, action, name, private, public))
        self.positions.append(after)

    def rewind_agent(self) -> None:
        """An agent's key follows from how many decisions it has made, so match that to the log.

        It is a new one, so that its hooks hear nothing that was taken back.
        """
        seats = [entry.seat for entry in self.log]
        decisions = [seats.count(seat) for seat in range(self.game.players)]
        self.agent = Agent(self.agent.spec, self.game, self.agent.seed, decisions)
        for before, entry in zip(self.positions, self.log, strict=False):
            self._tell_agent(before, entry.seat, entry.action)

    def replay(self) -> Replay:
        moves = [(entry.seat, entry.action) for entry in self.log]
        roles = [role or "a person" for role in self.roles]
        names = PlayerNames(self.names)
        return Replay(0, roles, self.positions[0], moves, self.state, names=names)

    def _begins_turn(self, step: int) -> bool:
        """Whether a seat has come back into play in the position after `step` moves."""
        before, after = self.positions[step - 1 : step + 1]
        return not set(after.to_move) <= set(before.to_move)

    def _tell_agent(self, before: State, seat: int, action: int) -> None:
        rivals = (each for each in range(self.game.players) if each not in self.people)
        self.agent.observe_move(before, action, seat, rivals)
