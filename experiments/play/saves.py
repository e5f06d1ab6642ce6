"""A saved game: a position, and every move since, so that undo and the log outlive a load."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from experiments.play.session import Session
from experiments.results.replay import Replay
from experiments.store.documents import Document, Fields
from meeple_sim import MeepleError, load_game
from meeple_sim.agent.specs import names_own_code
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.finding import how_to_supply
from meeple_sim.engine.saving import ADDRESS
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import require
from meeple_sim.files import write_atomically
from meeple_sim.provenance import stored_game
from meeple_sim.rules.schema import Section

SECRETS = "A save holds every seat's secrets and the chance to come."


class _Move(Section):
    seat: int
    action: str


def _from_format_1(fields: Fields) -> Fields:
    """It held only the latest position."""
    return {"moves": [], "undo_steps": []} | fields


class Saved(Document):
    MIGRATIONS: ClassVar = {1: _from_format_1}

    format: int = 2
    notice: str = SECRETS
    seat: int
    agent: str
    seed: int
    moves: list[_Move]
    undo_steps: list[int]
    state: dict[str, Any]  # before the moves

    def source(self) -> "str | Definition":
        return stored_game(self.state.get("game"), self.state.get(ADDRESS))


def to_bytes(session: Session) -> bytes:
    name = session.game.action_name
    saved = Saved(
        seat=session.seat,
        agent=session.agent.spec,
        seed=session.agent.seed,
        moves=[_Move(seat=entry.seat, action=name(entry.action)) for entry in session.log],
        undo_steps=session.undo_steps,
        state=session.positions[0].to_dict(),
    )
    return json.dumps(saved.model_dump()).encode()


def restore(saved: Saved, agent: str | None = None) -> Session:
    """With its own edition, rules, players and agents, unless `agent` replaces those.

    A file alone never imports a module.
    """
    if agent is None and names_own_code(saved.agent):
        raise MeepleError(f"its rivals run code; to allow that, add --agent {saved.agent}")
    rules = saved.state.get("rules")
    require(isinstance(rules, dict), "is not a saved game: it has no rules")
    game = load_game(saved.source(), saved.state.get("players"), rules)
    state = game.state_from_dict(saved.state)
    session = Session(state, saved.seat, agent or saved.agent, saved.seed)
    for number, move in enumerate(saved.moves, 1):
        try:
            session.record(move.seat, move.action)
        except MeepleError as error:
            raise MeepleError(f"move {number} cannot be played: {error}") from None
    own = {step for step, entry in enumerate(session.log) if entry.seat == session.seat}
    session.undo_steps = sorted(own.intersection(saved.undo_steps))
    session.rewind_agent()
    return session


def save_session(session: Session, path: Path) -> None:
    if path.exists() and not _was_saved_to(session, path):
        raise MeepleError(f"{path} exists and is not a save of this game; choose another name")
    write_atomically(path, to_bytes(session))


def load_session(
    path: Path, game: "str | Definition | None" = None, agent: str | None = None
) -> Session:
    """`restore` a file, which must be of `game`, if that is given."""
    saved = Saved.read(path)
    name = game and find_game(game).name
    try:
        if name and saved.state.get("game") != name:
            hint = f"; {how_to_supply(saved.state[ADDRESS])}" if ADDRESS in saved.state else ""
            raise MeepleError(f"is not a game of {name}{hint}")
        return restore(saved, agent)
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None


def load_replay(path: Path) -> Replay:
    """The moves of a saved game. Its agents are only named, and never asked."""
    session = load_session(path, agent="random")
    rivals = Saved.read(path).agent
    names = ["you" if seat == session.seat else rivals for seat in range(session.game.players)]
    return replace(session.replay(), agents=names)


def _was_saved_to(session: Session, path: Path) -> bool:
    try:
        saved = Saved.read(path)
    except MeepleError:
        return False
    return (saved.state.get("game"), saved.seed) == (session.game.name, session.agent.seed)
