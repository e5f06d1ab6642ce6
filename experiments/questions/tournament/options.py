"""The options of `tournament`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from experiments.options import option, seed_option
from experiments.questions.shared.options import SPECS, StudyOptions, games_option

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec

USUAL_GAMES = 1000


class TournamentOptions(StudyOptions):
    """Who is stronger? Win shares and ratings for any number of agents."""

    command = "tournament"

    agents: Sequence[Spec] = option("The contestants, two or more.", SPECS)
    games: int | None = games_option(
        f"Games in all, rounded up to whole deals. By default, {USUAL_GAMES:,}."
    )
    seed: int = seed_option()
