"""One person's game against agents: its moves, undo, and its save file."""

import copy
import json
from pathlib import Path
from typing import Annotated, Any

from experiments.report.narration import tell_rivals
from experiments.store.documents import Document
from meeple_sim import Agent, MeepleError, State, load_game
from meeple_sim.agent.specs import names_own_code
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, require
from meeple_sim.files import write_atomically
from meeple_sim.rules.schema import between


class _Saved(Document):
    format: int = 2  # format 1 has no `decisions`
    seat: int
    agent: str
    seed: int
    decisions: list[Annotated[int, between(0, 10**9)]] | None = None  # they index the agent's luck
    state: dict[str, Any]


class Session:
    def __init__(
        self, state: State, seat: int, agent: str, seed: int, decisions: list[int] | None = None
    ) -> None:
        self.state = state
        self.seat = checked_int("seat", seat, 0, state.game.players - 1)
        self.agent = Agent(agent, state.game, checked_int("seed", seed, 0, MAX_SEED), decisions)
        self._earlier: list[Any] = []

    def play_rivals(self) -> list[str]:
        """Let the agents move until it is the person's turn, and tell what could be seen.

        In a simultaneous turn the person goes first, and so hears of the others only afterwards.
        """
        told: list[str] = []
        previous = None
        while not self.state.is_terminal and self.seat not in self.state.to_move:
            seat = self.state.to_move[0]
            action = self.agent.act(self.state, seat)
            text = tell_rivals(self.state, seat, action)
            told.append(f"{told.pop()}, {text}" if seat == previous else f"Seat {seat}: {text}")
            self.state.apply(action, seat)
            previous = seat
        return told

    def play(self, action: int | str) -> None:
        before = copy.deepcopy((self.state, self.agent))
        self.state.apply(action, self.seat)
        self._earlier.append(before)

    def undo(self) -> None:
        """Take back the person's last move, and all that the agents did after it."""
        if not self._earlier:
            raise MeepleError("there is nothing to undo")
        self.state, self.agent = self._earlier.pop()

    def save(self, path: Path) -> None:
        if path.exists() and not self._was_saved_to(path):
            raise MeepleError(f"{path} exists and is not a save of this game; choose another name")
        agent, state = self.agent, self.state.to_dict()
        saved = _Saved(
            seat=self.seat,
            agent=agent.spec,
            seed=agent.seed,
            decisions=agent.decisions,
            state=state,
        )
        write_atomically(path, json.dumps(saved.model_dump()).encode())

    def _was_saved_to(self, path: Path) -> bool:
        try:
            saved = _Saved.read(path)
        except MeepleError:
            return False
        return (saved.state.get("game"), saved.seed) == (self.state.game.name, self.agent.seed)


def load_session(path: Path, name: str, agent: str | None = None) -> Session:
    """A saved session of the game called `name`, with its own players and rules.

    It keeps its agents too, unless `agent` replaces them. A file alone never imports a module.
    """
    saved = _Saved.read(path)
    try:
        if saved.state.get("game") != name or not isinstance(saved.state.get("rules"), dict):
            raise MeepleError(f"is not a game of {name}")
        if agent is None and names_own_code(saved.agent):
            raise MeepleError(f"its rivals run code; to allow that, add --agent {saved.agent}")
        game = load_game(name, saved.state.get("players"), saved.state["rules"])
        state = game.state_from_dict(saved.state)
        fits = saved.decisions is None or len(saved.decisions) == game.players
        require(fits, "decisions: must have an entry for each seat")
        return Session(state, saved.seat, agent or saved.agent, saved.seed, saved.decisions)
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None
