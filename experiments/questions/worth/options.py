"""The options of `worth`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from experiments.options import Flag, option, read_numbers, seed_option
from experiments.questions.shared.options import StudyOptions, agent_option, games_option

if TYPE_CHECKING:
    from meeple_sim.agent.specs import Spec


def _read_rounds(given: list[str]) -> int | list[int] | str:
    return read_numbers("--round", ",".join(given))


class WorthOptions(StudyOptions):
    """What is it worth? One seat is handed a gift, on the same deals as without it."""

    command = "worth"

    gift: str | Sequence[str] | None = option(
        "Names, kinds or patterns such as '* bale'. By default, all.",
        Flag(list[str], "PATTERN"),
        default=None,
    )
    round: int | Iterable[int] | str | None = option(
        "From 1; or several, as a list or 'all'. By default, each gift's usual ones.",
        Flag(list[str], "N", read=_read_rounds),
        default=None,
    )
    agent: Spec | None = agent_option()
    games: int | None = games_option(
        "Games for each gift and round. By default, more when there are fewer."
    )
    seed: int = seed_option()
    _: dataclasses.KW_ONLY
    margin: float = option(
        "How far from its peers' worth a gift is still in line, in percent.",
        Flag(float, "PERCENT"),
        default=25.0,
    )
