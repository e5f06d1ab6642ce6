"""Restricted play: actions that an agent may not use while it has any other."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from meeple_sim import engine
from meeple_sim.compiled import Array, Bool, Bytes, Record, array_of, jit
from meeple_sim.engine import Engine
from meeple_sim.engine.arrays import Actions
from meeple_sim.errors import MeepleError, announce, quote, suggest
from meeple_sim.game import Game


class Ban(Record):
    """An action is banned by its name or by its label. With no ban, both arrays are empty."""

    actions: Array[Bool]
    labels: Array[Bool]


def banned_names(game: Game, patterns: Sequence[str]) -> list[str]:
    """The action names and labels that match any of these shell-style patterns."""
    names = list(dict.fromkeys([*game.action_names, *game.layout.labels]))
    found: list[str] = []
    for pattern in patterns:
        # `* jester` is about taking a jester. Banning `pass jester` too would lift the ban.
        spared = () if pattern[0].isalnum() else game.layout.refusals
        matches = [name for name in names if name not in spared and fnmatchcase(name, pattern)]
        if not matches:
            raise MeepleError(
                f"the ban {quote(pattern)} matches no action of {game.title}; "
                f"{suggest(pattern, names)}"
            )
        _announce_reach(pattern, matches)
        found += matches
    return list(dict.fromkeys(found))


def _announce_reach(pattern: str, matches: list[str]) -> None:
    """A wildcard may catch a kind of action that was not meant, so each kind is named."""
    kinds: dict[str, list[str]] = {}
    for name in matches:
        kinds.setdefault(name.partition(" ")[0], []).append(name)
    if len(kinds) > 1:
        told = (
            repr(first) + (f" and {len(rest)} like it" if rest else "")
            for first, *rest in kinds.values()
        )
        announce(f"The ban {quote(pattern)} covers {', '.join(told)}.")


def new_ban(game: Game, patterns: Sequence[str]) -> Ban:
    if not patterns:
        return Ban()
    banned = set(banned_names(game, patterns))
    labels = game.layout.labels or game.action_names
    return Ban(
        actions=array_of(Bool, [name in banned for name in game.action_names]),
        labels=array_of(Bool, [name in banned for name in labels]),
    )


@jit
def in_force(ban: Ban) -> bool:
    return len(ban.actions) > 0


@jit
def gather_allowed(ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions) -> int:
    """Move the choices that are not banned to the front, and count them."""
    count = 0
    for action in choices:
        if not (ban.actions[action] or ban.labels[engine.label(game, state, seat, action)]):
            choices[count] = action
            count += 1
    return count


@jit
def allowed(ban: Ban, game: Engine, state: Bytes, seat: int, choices: Actions) -> Actions:
    """The part of `choices` that is left under the ban, or all of it if nothing would be."""
    count = gather_allowed(ban, game, state, seat, choices) if in_force(ban) else 0
    return choices[:count] if count > 0 else choices
