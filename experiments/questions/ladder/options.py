"""The options of `ladder`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

from experiments.options import NUMBER, option, seed_option
from experiments.questions.shared.options import SPEC, StudyOptions, games_option

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec

USUAL_GAMES = 200


class LadderOptions(StudyOptions):
    """Luck or skill? What doubling the search buys, and how much the deal decides."""

    command = "ladder"

    agent: Spec = option("The lowest rung: an agent with sims.", SPEC, default="mcts:sims=8")
    games: int | None = games_option(f"Games on each rung. By default, {USUAL_GAMES}.")
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    rungs: int = option("How often the sims are doubled.", NUMBER, default=3)
