"""`Agent`: any agent, for a program that runs the game itself."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from meeple_sim.agent.analysing import analyse_rows, deciding_seats
from meeple_sim.agent.analysis import Analysis
from meeple_sim.agent.seats import Chooser, any_listens, decide, new_chooser, tell
from meeple_sim.agent.specs import AgentSpec, Spec, hold_spec
from meeple_sim.compiled import Bytes, kernel
from meeple_sim.engine.chance import agent_key, root_key
from meeple_sim.errors import MeepleError
from meeple_sim.game import Game
from meeple_sim.state import State
from meeple_sim.states import States

T = TypeVar("T")


@kernel
def _tell(
    chooser: Chooser, viewer: int, rng_key: int, state: Bytes, chance: int, seat: int, action: int
) -> int:
    tell(chooser, viewer, rng_key, state, chance, seat, action)
    return 0


@kernel
def _act(chooser: Chooser, state: Bytes, seat: int, rng_key: int, number: int) -> int:
    return decide(chooser, state, seat, rng_key, number)


class Agent:
    """Plays any seat of one game. Threads that share it take turns. Get one from `make_agent`."""

    def __init__(
        self, spec: Spec | AgentSpec, game: Game, seed: int, decisions: list[int] | None = None
    ) -> None:
        self._parsed = parsed = hold_spec(spec)
        self.spec = parsed.label
        self.game = game
        self.seed = seed
        self._searches = parsed.searches and not parsed.definition.listener  # in a kernel
        self._root = root_key(seed)
        self.decisions = list(decisions or [0] * game.players)  # made so far, by seat
        self._fitted = parsed.fitted(game)
        self.chooser = new_chooser(self._fitted, game)
        self._lock = threading.Lock()  # a chooser is scratch space for one decision

    def begin_game(self) -> None:
        """Tell a user's own agent, before its next decision, that another game has begun."""
        with self._lock:
            self.chooser.decision.game += 1

    def act(self, state: State, seat: int | None = None) -> int:
        """The id of the action that it would play. The state is left as it is."""
        self._require_own_game(state)
        if self._searches or self._parsed.is_own:
            state = state.copy()  # so that other threads need not wait for it
        with self._lock, state.position.lock:
            return self._decide(state, state.position.mover(seat))

    def analyse(self, state: State | States, seat: ArrayLike | None = None) -> Analysis:
        """Each legal action's value and probability, from what the seat knows.

        It uses up none of the agent's randomness, so the next `act` plays the analysis's `action`.
        For `States`, `seat` may be one for each row, and a row is as its own state's analysis.
        """
        self._require_own_game(state, (State, States))
        if isinstance(state, States):
            return self._analyse(state.copy(), seat)
        state = state.copy()
        found = self._analyse(States.of([state]), state.position.mover(seat))
        arrays = {name: rows[0] for name, rows in vars(found).items()}
        return Analysis(**arrays | {"action": found.action.item()})

    def _analyse(self, states: States, seats: ArrayLike | None) -> Analysis:
        movers = deciding_seats(states, seats)
        width = min(self._fitted.batch_size, len(states)) if len(states) > 1 else 1
        choosers = [self.chooser]
        if width > 1 or len(states.positions.parts) > 1:
            stop = self.chooser.decision.stop
            choosers = [
                new_chooser(self._fitted, self.game, stop, width) for _ in states.positions.parts
            ]
        rng_keys = [agent_key(self._root, 0, seat) for seat in range(self.game.players)]
        with self._lock:
            arguments = (states, movers, choosers, width, rng_keys, self.decisions)
            return self._think(analyse_rows, *arguments, slow=self._searches or len(states) > 1)

    def observe_move(
        self,
        state: State,
        action: int | str,
        seat: int | None = None,
        viewers: Iterable[int] | None = None,
    ) -> None:
        """Tell a user's own agent of a move, before it is applied to `state`.

        `viewers` are the seats that the agent plays, by default all. Each is told what it sees.
        """
        self._require_own_game(state)
        before = state.copy()
        action = self.game.action_id(action)
        seat = before.position.mover(seat)
        position = before.position
        before.copy().apply(action, seat)  # to refuse an illegal one
        seats = range(self.game.players) if viewers is None else viewers
        listeners = sorted(set(map(self.game.checked_seat, seats)))
        with self._lock:
            for viewer in listeners if any_listens([self.chooser]) else ():
                rng_key = agent_key(self._root, 0, viewer)
                _tell(self.chooser, viewer, rng_key, position.memory, position.key, seat, action)

    def _require_own_game(self, state: Any, kinds: tuple[type, ...] = (State,)) -> None:
        if not isinstance(state, kinds) or getattr(state, "game", None) != self.game:
            raise MeepleError(
                f"this agent plays {self.game!r} under the rules that it was made for"
            )

    def _decide(self, state: State, seat: int) -> int:
        # A stream for each seat, so that a choice never depends on who was asked before.
        rng_key = agent_key(self._root, 0, seat)
        number = self.decisions[seat]
        self.decisions[seat] += 1
        arguments = (self.chooser, state.position.memory, seat, rng_key, number)
        return self._think(_act, *arguments, slow=self._searches)

    def _think(self, work: Callable[..., T], *arguments: Any, slow: bool) -> T:
        if not slow:
            return work(*arguments)
        # Python cannot see Ctrl-C while its main thread is in a kernel, so that thread only waits.
        stop = self.chooser.decision.stop
        try:
            with ThreadPoolExecutor(1) as searcher:
                try:
                    return searcher.submit(work, *arguments).result()
                finally:
                    stop[0] = True
        finally:
            stop[0] = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Agent, (self._parsed, self.game, self.seed, list(self.decisions))

    def __repr__(self) -> str:
        return f"<Agent {self.spec} for {self.game.name}>"


def make_agent(spec: Spec, game: Game, seed: int = 0) -> Agent:
    """An agent from a spec such as ``"mcts:sims=500"``. Its choices follow from `seed`."""
    if not isinstance(game, Game):
        raise MeepleError("an agent needs a game from load_game")
    return Agent(spec, game, seed)
