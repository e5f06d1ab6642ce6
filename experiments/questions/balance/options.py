"""The options of `balance`."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

from experiments.options import NUMBER, Flag, option, seed_option
from experiments.questions.shared.options import (
    SPECS,
    Players,
    VerdictOptions,
    counts_option,
    games_option,
)

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec


class BalanceOptions(VerdictOptions):
    """Is it fair, what wins, and is it tense?"""

    command = "balance"

    agents: Spec | Sequence[Spec] | None = option(
        "Levels of skill, each in every seat. By default, the heuristic and the expert.",
        SPECS,
        default=None,
    )
    games: int | None = games_option()
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    players: Players = counts_option()  # type: ignore[assignment]
    by: str | None = option(
        "What to lead with: 'seat', or something that the game deals. By default, the worst.",
        Flag(str, "FACTOR"),
        default=None,
    )
    check_games: int | None = option(
        "Deals that the expert plays again with search, as a check; 0 for none. "
        "By default, in proportion to the study.",
        NUMBER,
        default=None,
    )
    check_sims: int | None = option(
        "Simulations for each decision of that search. By default, as the game sets.",
        NUMBER,
        default=None,
    )


class BalanceByPlayersOptions(BalanceOptions):
    _: dataclasses.KW_ONLY
    players: Players = counts_option("all")
