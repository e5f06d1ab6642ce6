"""The options of `ablate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from experiments.options import Flag, option, seed_option
from experiments.questions.shared.options import VerdictOptions, agent_option, games_option

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec


class AblateOptions(VerdictOptions):
    """Does X matter? One player may not use the matching actions."""

    command = "ablate"

    bans: str | Sequence[str] = option(
        "Patterns such as '* jester', each tested on its own. 'a|b' bans both together.",
        Flag(list[str], "PATTERN", "--ban"),
    )
    agent: Spec | None = agent_option()
    games: int | None = games_option()
    seed: int = seed_option()
