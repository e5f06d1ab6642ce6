"""The options of `sweep` and `tune`."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from experiments.options import NUMBER, Flag, option, seed_option
from experiments.questions.shared.options import (
    Players,
    VerdictOptions,
    agent_option,
    counts_option,
    games_option,
)

if TYPE_CHECKING:
    from experiments.questions.tune.ranges import Values
    from meeple_sim.agent.specs import Spec


def _read_vary(assignments: list[str]) -> dict[str, str]:
    from meeple_sim.rules.reading import split_assignments

    return split_assignments(assignments)


class SweepOptions(VerdictOptions):
    """Which value is fairest? Try them all, and confirm the best on fresh deals."""

    command = "sweep"

    vary: Mapping[str, Values] = option(
        "The rules to vary, each with values such as 2,3,5 or 0..6.",
        Flag(list[str], "KEY=VALUES", read=_read_vary),
    )
    agent: Spec | None = agent_option()
    games: int | None = games_option()
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    players: Players = counts_option()  # type: ignore[assignment]
    by: str | Sequence[str] = option(
        "What is to be fair: 'seat', or things that are dealt.",
        Flag(list[str], "FACTOR"),
        default="seat",
    )
    explore_games: int | None = games_option(
        "Games for each setting. By default as many as confirm it, or fewer for the expert."
    )
    confirm: Spec | Sequence[Spec] = option(
        "Further agents to confirm with.", Flag(list[str], "SPEC"), default=()
    )
    confirm_games: int | None = games_option("Games for each of those, under each rule set.")


class TuneOptions(SweepOptions):
    """Search ranges of rules for the fairest setting, and confirm it on fresh deals."""

    command = "tune"

    _: dataclasses.KW_ONLY
    trials: int = option("How many settings to try, at most.", NUMBER, default=60)
