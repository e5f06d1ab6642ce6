"""Restricted play: actions that an agent may not use, and those that it leans towards.

Both narrow the choices that an agent is offered, so they mean the same for every agent.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from meeple_sim import engine
from meeple_sim.compiled import Array, Bytes, Record, UInt8, as_numpy, derive, jit, new_array
from meeple_sim.engine import Engine
from meeple_sim.engine.arrays import Actions
from meeple_sim.engine.chance import uniform
from meeple_sim.errors import MeepleError, announce, quote, require, suggest
from meeple_sim.game import Game

# The marks that an action may have.
BANNED = 1
FAVOURED = 2
_KINDS = {BANNED: "ban", FAVOURED: "favour"}
_ROUNDS = re.compile(r"(?P<first>\d{1,9})(?P<onwards> ?[-–] ?(?P<last>\d{1,9})?)?")


class Ban(Record):
    """One agent's bans and leanings. With neither, the arrays are empty."""

    # Marks by round, then by action or label. The last round stands for all later ones too.
    rounds: int
    actions: Array[UInt8]
    labels: Array[UInt8]
    lean: float  # the chance that a decision is narrowed to the favoured choices
    # The randomness of the decisions that a look-ahead imagines.
    key: int
    imagined: int


class _Reach(NamedTuple):
    """What a pattern covers. Rounds count from 0, and `end` is None if it holds to the last."""

    names: list[str]
    start: int = 0
    end: int | None = None


def banned_names(game: Game, patterns: Sequence[str]) -> list[str]:
    """The action names and labels that match any of these shell-style patterns, in any round."""
    found = (_reach(game, pattern, _KINDS[BANNED]).names for pattern in patterns)
    return list(dict.fromkeys(name for names in found for name in names))


def _reach(game: Game, pattern: str, kind: str) -> _Reach:
    """A pattern may end with its rounds: ``@2``, ``@2-4`` or ``@2-``."""
    subject = f"the {kind} {quote(pattern)}"
    names = list(dict.fromkeys([*game.action_names, *game.layout.labels]))
    actions, _, rounds = (part.strip() for part in pattern.rpartition("@"))
    if not actions or any(fnmatchcase(name, pattern) for name in names):  # a name may hold an @
        return _Reach(_matches(game, names, pattern, subject))
    if not (span := _ROUNDS.fullmatch(rounds)):
        raise MeepleError(f"{subject} must end with its rounds, such as @2, @2-4 or @2-")
    try:
        first = game.checked_round(int(span["first"]))
        last = game.checked_round(int(span["last"] or first))
    except MeepleError as error:
        raise MeepleError(f"{subject}: {error}") from None
    require(first <= last, f"{subject} must name its first round first")
    end = None if span["onwards"] and not span["last"] else last
    return _Reach(_matches(game, names, actions, subject), first - 1, end)


def _matches(game: Game, names: list[str], pattern: str, subject: str) -> list[str]:
    # `* jester` is about taking a jester. Banning `pass jester` too would lift the ban.
    spared = () if pattern[0].isalnum() else game.layout.refusals
    matches = [name for name in names if name not in spared and fnmatchcase(name, pattern)]
    if not matches:
        raise MeepleError(f"{subject} matches no action of {game.title}; {suggest(pattern, names)}")
    _announce_reach(subject, matches)
    return matches


def _announce_reach(subject: str, matches: list[str]) -> None:
    """A wildcard may catch a kind of action that was not meant, so each kind is named."""
    kinds: dict[str, list[str]] = {}
    for name in matches:
        kinds.setdefault(name.partition(" ")[0], []).append(name)
    if len(kinds) > 1:
        told = (
            repr(first) + (f" and {len(rest)} like it" if rest else "")
            for first, *rest in kinds.values()
        )
        announce(f"T{subject[1:]} covers {', '.join(told)}.")


def new_ban(
    game: Game, banned: Sequence[str], favoured: Sequence[str] = (), lean: float = 0.0
) -> Ban:
    marked = [
        (mark, _reach(game, pattern, _KINDS[mark]))
        for mark, patterns in ((BANNED, banned), (FAVOURED, favoured))
        for pattern in patterns
    ]
    return _ban_of(game, marked, lean if favoured else 0.0) if marked else Ban()


def favouring(game: Game, names: list[str], lean: float) -> Ban:
    """A leaning towards these actions or labels, which are no patterns."""
    return _ban_of(game, [(FAVOURED, _Reach(names))], lean)


def _ban_of(game: Game, marked: list[tuple[int, _Reach]], lean: float) -> Ban:
    rounds = 1 + max(reach.end or reach.start for _, reach in marked)

    def marks_of(names: Sequence[str]) -> Array[UInt8]:
        marks = new_array(UInt8, rounds * len(names))
        by_round = as_numpy(marks).reshape(rounds, len(names))
        for mark, reach in marked:
            by_round[reach.start : reach.end, np.isin(names, reach.names)] |= mark
        return marks

    return Ban(
        rounds=rounds,
        actions=marks_of(game.action_names),
        labels=marks_of(game.layout.labels or game.action_names),
        lean=lean,
    )


@jit
def in_force(ban: Ban) -> bool:
    return ban.rounds > 0


@jit
def _gather(
    ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions, mark: int, has_it: bool
) -> int:
    """Move to the front the choices that have `mark`, or those that lack it, and count them."""
    row = min(engine.round_of(game, state), ban.rounds - 1) if ban.rounds > 1 else 0
    actions = ban.actions[row * (len(ban.actions) // ban.rounds) :]
    labels = ban.labels[row * (len(ban.labels) // ban.rounds) :]
    count = 0
    for action in choices:
        marks = actions[action] | labels[engine.label(game, state, seat, action)]
        if (marks & mark != 0) == has_it:
            choices[count] = action
            count += 1
    return count


@jit
def gather_allowed(ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions) -> int:
    """Move the choices that are not banned to the front, and count them."""
    return _gather(ban, game, state, seat, choices, BANNED, False)


@jit
def leaning(ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions, key: int) -> Actions:
    """With the chance `lean`, the favoured part of `choices`, if there is one; else all of it."""
    leans = uniform(key) < ban.lean
    count = _gather(ban, game, state, seat, choices, FAVOURED, True) if leans else 0
    return choices[:count] if count > 0 else choices


@jit
def narrowed(
    ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions, key: int
) -> Actions:
    """What is left of `choices` under the ban, or all if nothing would be, after any leaning."""
    if not in_force(ban):
        return choices
    count = gather_allowed(ban, game, state, seat, choices)
    return leaning(ban, game, state, seat, choices[:count] if count > 0 else choices, key)


@jit
def allowed(ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions) -> Actions:
    """`narrowed`, for a decision that a look-ahead imagines. Each has randomness of its own."""
    if not in_force(ban):
        return choices
    ban.imagined += 1
    return narrowed(ban, game, state, seat, choices, derive(ban.key, ban.imagined))
