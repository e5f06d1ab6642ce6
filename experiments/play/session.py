"""One person's game against agents: its moves, its log, and undo."""

from dataclasses import dataclass

from agents.expert.panel import shipped_file
from experiments.report.narration import Narrator
from experiments.results.replay import Replay
from meeple_sim import Game, MeepleError, State
from meeple_sim.agent.player import Agent
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.guide import Bidding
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
    text: str  # as the person saw it


class Session:
    def __init__(self, state: State, seat: int, agent: str, seed: int) -> None:
        self.game: Game = state.game
        self.seat = checked_int("seat", seat, 0, self.game.players - 1)
        self.agent = Agent(agent, self.game, checked_int("seed", seed, 0, MAX_SEED))
        self.narrator = Narrator(self.game)
        self.positions = [state]  # before each move, and then now
        self.log: list[Entry] = []
        self.undo_steps: list[int] = []  # the length of the log at each of the person's commands

    @property
    def state(self) -> State:
        return self.positions[-1]

    @property
    def names(self) -> list[str]:
        """Who plays each seat."""
        return [
            "you" if seat == self.seat else self.agent.spec for seat in range(self.game.players)
        ]

    def play(self, action: int | str) -> None:
        step = len(self.log)
        self.record(self.seat, action)
        self.undo_steps.append(step)

    def play_rivals(self) -> None:
        """Let the agents move until it is the person's turn.

        In a simultaneous turn the person goes first, and so hears of the others only afterwards.
        """
        while not self.state.is_terminal and self.seat not in self.state.to_move:
            seat = self.state.to_move[0]
            self.record(seat, self.agent.act(self.state, seat))

    def bidding(self) -> Bidding | None:
        """The auction in which the person must now raise or drop out, if there is one."""
        if self.seat not in self.state.to_move:
            return None
        return self.narrator.guide.bidding(self.state.record, self.seat)

    def bid_up_to(self, limit: int) -> None:
        """Raise until the lot is won, or drop out once that would pass `limit`. One undo."""
        if (first := self.bidding()) is None:
            raise MeepleError("there is no auction to bid in")
        checked_int("the highest bid", limit, first.amounts[0], first.amounts[-1])
        self.play(first.bid)
        self.play_rivals()
        while (now := self.bidding()) and now.lot == first.lot:
            self.record(self.seat, now.bid if now.amounts[0] <= limit else now.drop)
            self.play_rivals()

    def undo(self) -> None:
        """Take back the person's last move, and all that the agents did after it."""
        require(bool(self.undo_steps), "there is nothing to undo")
        step = self.undo_steps.pop()
        del self.log[step:], self.positions[step + 1 :]
        self.rewind_agent()

    def record(self, seat: int, action: int | str) -> None:
        """Add a move to the game. An illegal one raises and changes nothing."""
        before = self.state
        after = self.state.copy()
        action = self.game.action_id(action)
        after.apply(action, seat)
        self._tell_agent(before, seat, action)
        text = self.narrator.tell(before, seat, action, after, openly=seat == self.seat)
        self.log.append(Entry(seat, action, self.narrator.round_name(before, len(self.log)), text))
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

    def _tell_agent(self, before: State, seat: int, action: int) -> None:
        rivals = (each for each in range(self.game.players) if each != self.seat)
        self.agent.observe_move(before, action, seat, rivals)

    def replay(self) -> Replay:
        moves = [(entry.seat, entry.action) for entry in self.log]
        return Replay(0, self.names, self.positions[0], moves, self.state)
