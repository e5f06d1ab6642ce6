"""What to try next, as commands that can be typed."""

import shlex
import typing
from collections.abc import Mapping

from experiments.questions.shared import verdicts
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.rules.schema import by_seat

_STEP = 0.05  # of a seat's value, to each side


def _subject(game: Game) -> str:
    """The game and its players, as a command names them."""
    name = game.source if isinstance(game.source, str) else game.name
    return f"{shlex.quote(name)} --players {game.players}"


def next_step(game: Game, split: Split) -> str:
    """How to mend an unfair or doubtful result, or to settle an open one."""
    if split.verdict == "unfair":
        return f"To mend it, {_fix(game, split)}."
    if split.verdict != "undecided":
        return ""
    said = verdicts.what_would_settle(split)
    if split.side(verdicts.worst(split)):
        said += f" If the gap is already too much for you, {_fix(game, split)}."
    return said


def _fix(game: Game, split: Split) -> str:
    level = verdicts.worst(split)
    who = verdicts.named(split, level)
    command = f"meeple sweep {_subject(game)}"
    also = ", with your other changes" if game.rule_changes else ""
    if split.by != "seat":
        command += f" --by {split.by}"
        if table := _table_of(game, split):
            return (
                f"try other values for a rule under `{table}.{level}`: "
                f"`{command} --vary {table}.{level}.KEY=VALUES`{also}"
            )
    elif key := _rule_by_seat(game):
        values = by_seat(key, game.parameters[key], game.players)
        step = max(int(float(f"{_STEP * values[level]:.1g}")), 1)
        tried = [values[level] + change for change in (-step, 0, step)]
        return (
            f"try giving {who} its own `{key}`: `{command} --set {key}={_listed(values)} "
            f"--vary {key}.{level}={_listed([each for each in tried if each >= 0])}`{also}"
        )
    return f"try other values for a rule that bears on {who}: `{command} --vary KEY=VALUES`{also}"


def _rule_by_seat(game: Game) -> str | None:
    """The first rule that takes one number, or one for each seat."""
    for key, field in type(game.config).model_fields.items():
        kinds = typing.get_args(field.annotation)
        if any(list[kind] in kinds for kind in kinds) and key in game.parameters:  # type: ignore[valid-type]
            value = game.parameters[key]
            each = value if isinstance(value, list) else [value] * game.players
            if len(each) == game.players and all(type(number) is int for number in each):
                return str(key)
    return None


def _table_of(game: Game, split: Split) -> str | None:
    """The rule that has a table for each level."""
    for key, rule in game.parameters.items():
        if isinstance(rule, Mapping) and all(
            isinstance(rule.get(each), Mapping) for each in split.tallies
        ):
            return key
    return None


def _listed(values: list[int]) -> str:
    return ",".join(map(str, values))
