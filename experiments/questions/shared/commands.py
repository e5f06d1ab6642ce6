"""The commands that reports suggest. Each runs as printed, on the game that the report is about."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from meeple_sim import Game, MeepleError, load_game
from meeple_sim.agent.lookup import MEMORY
from meeple_sim.engine.finding import importable
from meeple_sim.registry import MAIN
from meeple_sim.rules.merging import differences
from meeple_sim.rules.reading import parse_assignments, write_value

_LONGEST = 1000  # letters, beyond which nobody would copy it from a page
Flags = list[tuple[str, str]]


def assignment(key: str, *values: object) -> str:
    """``key=value`` for ``--set``, or ``key=1,2,3`` for ``--vary``."""
    return f"{key}={','.join(map(write_value, values))}"


def command(
    name: str,
    game: Game | Sequence[Game],
    rules: object = None,
    **flags: str | float | Sequence[str] | None,
) -> str | None:
    """``meeple NAME`` on `game`, with its players and rules, quoted for a shell.

    None if no command can say this, as for a game or an agent that a notebook defines. The report
    then gives its advice in words.

    `game` may be one rule set at several numbers of players. `rules` is a file or a preset that
    it was loaded from, if any; otherwise its changes are spelt out. Each of `flags` is given as
    ``--flag value``: once for each item of a list, and not at all for None. An ``agent`` is a
    spec's label.
    """
    games = [game] if isinstance(game, Game) else game
    given = list(_listed(flags))
    in_memory = (f"{MAIN}:", f"{MEMORY}:")
    address = importable(games[0].definition)
    if not address or any(value.startswith(in_memory) for _, value in given):
        return None
    players = ",".join(str(each.players) for each in games)
    files = [os.fspath(rules)] if isinstance(rules, str | os.PathLike) else []
    for file in [*files, None]:
        if (setting := _rules_flags(games, file)) is None:
            continue
        words = [word for pair in [("--players", players), *setting, *given] for word in pair]
        line = shlex.join(["meeple", name, address, *words])
        if _survives_printing(line):
            return line
    return None


def _listed(flags: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for flag, given in flags.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None:
                yield f"--{flag.replace('_', '-')}", str(value)


def _rules_flags(games: Sequence[Game], file: str | None) -> Flags | None:
    """Flags that have been seen to load these very games, from `file` or the shipped rules."""
    definition = games[0].definition
    edition = games[0].edition
    is_newest = edition == definition.rulebook.editions[-1]
    start: dict[str, Any] = {} if is_newest else {"edition": edition}
    changes = dict(start)
    try:
        for game in games:
            before = load_game(definition, game.players, file, start)
            changes |= differences(before.parameters, game.parameters)
        typed = [assignment(key, value) for key, value in changes.items()]
        read = parse_assignments(typed)
        loaded = [load_game(definition, game.players, file, read) for game in games]
    except MeepleError:
        return None
    if not all(map(_same, loaded, games)):
        return None
    return list(_listed({"rules": file, "set": typed}))


def _same(one: Game, other: Game) -> bool:
    """In the order of their components too, which decides what each deal holds."""
    return one == other and json.dumps(one.parameters) == json.dumps(other.parameters)


def _survives_printing(line: str) -> bool:
    """Reports mark a command with backticks, and a page shows two spaces as one."""
    return len(line) <= _LONGEST and line.isprintable() and "`" not in line and "  " not in line
