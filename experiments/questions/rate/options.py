"""The options of `rate`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

from experiments.options import AMOUNT, FILE, NUMBER, RunOptions, changes_flag, option
from experiments.questions.shared.options import SPEC

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec

FIXED = ("players", "rules", "overrides", "seed", "games", "precision")


class RateOptions(RunOptions):
    """How strong is an agent? Fixed deals and opponents, so that any two ratings compare."""

    command = "rate"

    agent: Spec = option("Who is rated.", SPEC)
    # The protocol fixes these. They are taken, and not listed, so that the refusal can say why.
    _: dataclasses.KW_ONLY
    players: None = option("", NUMBER, default=None)
    rules: None = option("", FILE, default=None)
    overrides: None = option("", changes_flag("--set"), default=None)
    seed: None = option("", NUMBER, default=None)
    games: None = option("", NUMBER, default=None)
    precision: None = option("", AMOUNT, default=None)
