"""A saved game: a position, and every move since, so that undo and the log outlive a load."""

import contextlib
import functools
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from experiments.play.people import Person, by_seat, player_names, seat_people
from experiments.play.session import Session
from experiments.results.replay import Replay
from experiments.store.documents import Document, Fields
from meeple_sim import Game, MeepleError, State, load_game
from meeple_sim.agent.releases import FIRST_SHIPPED, SHIPPED, kept_folders
from meeple_sim.agent.specs import names_own_code, parse_spec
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


def _from_format_2(fields: Fields) -> Fields:
    """It held one person's seat."""
    others = fields | {"shipped": FIRST_SHIPPED}
    return {"people": [{"seat": others.pop("seat"), "name": ""}], **others}


class Saved(Document):
    MIGRATIONS: ClassVar = {1: _from_format_1, 2: _from_format_2}

    format: int = 3
    notice: str = SECRETS
    people: list[Person]
    agent: str
    shipped: str = SHIPPED  # the panel that a plain `expert` stood for
    seed: int
    moves: list[_Move]
    undo_steps: list[int]
    state: dict[str, Any]  # before the moves

    def source(self) -> "str | Definition":
        return stored_game(self.state.get("game"), self.state.get(ADDRESS))

    def rivals(self) -> str:
        """The spec of its `agent`, which names the panel if a release has replaced that since."""
        if self.shipped in kept_folders(self.game()) and not names_own_code(self.agent):
            with contextlib.suppress(MeepleError):  # its moves can be read without the agent
                if (spec := parse_spec(self.agent)).takes_shipped:
                    return replace(spec.playing(None, self.shipped), name=spec.name).label
        return self.agent

    def game(self) -> Game:
        """With its own edition, rules and players."""
        rules = self.state.get("rules")
        require(isinstance(rules, dict), "is not a saved game: it has no rules")
        return _loaded(self.source(), json.dumps([self.state.get("players"), rules]))


@functools.lru_cache(maxsize=32)
def _loaded(source: "str | Definition", players_and_rules: str) -> Game:
    """A folder holds many games under the same rules."""
    return load_game(source, *json.loads(players_and_rules))


@dataclass(frozen=True)
class Played:
    """Where a saved game stands. It is finished if `state.is_terminal`."""

    state: State  # after its last move
    names: list[str]  # by seat, as the game showed them
    people: dict[int, str]  # their seats, and the names that they gave, which may be empty
    agent: str  # in every other seat
    seed: int
    moves: int


def read_played(path: Path) -> Played:
    """Play a saved game's moves again. No agent is made, so nothing is trained or imported."""
    saved = Saved.read(path)
    try:
        game = saved.game()
        state = game.state_from_dict(saved.state)
        people = seat_people(by_seat(saved.people), game.players)
        _follow(saved, lambda seat, action: state.apply(action, seat))
        rivals = saved.rivals()
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None
    names = player_names(people, game.players)
    return Played(state, names, people, rivals, saved.seed, len(saved.moves))


def _follow(saved: Saved, play: Callable[[int, str], None]) -> None:
    for number, move in enumerate(saved.moves, 1):
        try:
            play(move.seat, move.action)
        except MeepleError as error:
            raise MeepleError(f"move {number} cannot be played: {error}") from None


def to_bytes(session: Session) -> bytes:
    name = session.game.action_name
    saved = Saved(
        people=[Person(seat=seat, name=given) for seat, given in session.people.items()],
        agent=session.agent.spec,
        seed=session.agent.seed,
        moves=[_Move(seat=entry.seat, action=name(entry.action)) for entry in session.log],
        undo_steps=session.undo_steps,
        state=session.positions[0].to_dict(),
    )
    return json.dumps(saved.model_dump(exclude={"shipped"})).encode()


def restore(saved: Saved, agent: str | None = None) -> Session:
    """With its own edition, rules, players and agents, unless `agent` replaces those.

    A file alone never imports a module.
    """
    if agent is None and names_own_code(saved.agent):
        raise MeepleError(f"its rivals run code; to allow that, add --agent {saved.agent}")
    state = saved.game().state_from_dict(saved.state)
    session = Session(state, by_seat(saved.people), agent or saved.rivals(), saved.seed)
    _follow(saved, session.record)
    own = {step for step, entry in enumerate(session.log) if entry.seat in session.people}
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
    replay = session.replay()
    rivals = Saved.read(path).rivals()
    agents = [role if seat in session.people else rivals for seat, role in enumerate(replay.agents)]
    return replace(replay, agents=agents)


def _was_saved_to(session: Session, path: Path) -> bool:
    try:
        saved = Saved.read(path)
    except MeepleError:
        return False
    return (saved.state.get("game"), saved.seed) == (session.game.name, session.agent.seed)
