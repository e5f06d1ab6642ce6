"""The options that several questions take."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, Literal

from experiments.options import AMOUNT, NUMBER, Flag, RunOptions, option, read_numbers

Players = int | Sequence[int] | Literal["all"] | None

USUAL_AGENT = "expert"
SPEC = Flag(str, "SPEC")
SPECS = Flag(list[str], "SPEC", "--agent")
COUNTS = Flag(str, "N", read=functools.partial(read_numbers, "--players"))


def agent_option(help: str = "Who plays every seat. By default, the expert.") -> Any:
    return option(help, SPEC, default=None)


def games_option(help: str = "Games in each run. By default, by the agent's speed.") -> Any:
    return option(help, NUMBER, default=None)


def counts_option(default: Players = None) -> Any:
    return option("How many seats; or several, as a list or 'all'.", COUNTS, default=default)


class StudyOptions(RunOptions):
    _: dataclasses.KW_ONLY
    precision: float | None = option(
        "In place of a number of games: enough for 95% intervals of ± so many games in 100.",
        AMOUNT,
        default=None,
    )


class VerdictOptions(StudyOptions):
    _: dataclasses.KW_ONLY
    tolerance: float = option(
        "Within so many games in 100 of an even win share is still fair.", AMOUNT, default=2.0
    )
