"""The options of `compare`."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from experiments.options import FILE, Flag, changes_flag, option, seed_option
from experiments.questions.shared.options import (
    Players,
    VerdictOptions,
    agent_option,
    counts_option,
    games_option,
)

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec
    from meeple_sim.rules.rule_set import RulesSource


class CompareOptions(VerdictOptions):
    """What does a rule change do? Both rule sets play the same deals."""

    command = "compare"

    agent: Spec | None = agent_option()
    games: int | None = games_option()
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    players: Players = counts_option()  # type: ignore[assignment]
    by: str = option(
        "'seat', or something that the game deals.", Flag(str, "FACTOR"), default="seat"
    )
    base_rules: RulesSource = option(
        "What to compare with. By default, the shipped rules.", FILE, default=None
    )
    base_overrides: Mapping[str, Any] | None = option(
        "Changes to single rules of that.", changes_flag("--base-set"), default=None
    )
