"""The options of `playtests`."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from experiments.options import AMOUNT, NUMBER, SWITCH, Flag, RunOptions, option, seed_option
from experiments.questions.shared.options import SPECS, games_option

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec

USUAL_GAMES = 2000


class PlaytestsOptions(RunOptions):
    """Do the agents play like your people? Compare real games' score sheets with theirs."""

    command = "playtests"

    sheet: str | os.PathLike[str] = option(
        "A .csv or .xlsx score sheet, or a folder of saved games.",
        Flag(str, "SHEET", positional=True),
    )
    agents: Spec | Sequence[Spec] | None = option(
        "Whom to compare with. By default, expert, heuristic and random.", SPECS, default=None
    )
    games: int | None = games_option(
        f"Games of each agent, for each number of players. By default, {USUAL_GAMES:,}."
    )
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    players: int | None = option("Take only the games with so many seats.", NUMBER, default=None)
    tolerance: float = option(
        "Within so many games in 100 of a simulated win share still fits.", AMOUNT, default=10.0
    )
    template: bool = option("Only write an empty sheet under that name.", SWITCH, default=False)
