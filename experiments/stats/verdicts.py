"""Whether the seats are fair: a test of equivalence against a tolerance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from experiments.stats.means import CONFIDENCE, Mean, z_score

Verdict = Literal["unfair", "fair", "undecided"]

POWER = 0.8
_FEWEST_GAMES = 30  # below which the shares that it starts from mean little
_WIDEST_VARIANCE = 0.25  # of one game's win share


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    # For an undecided verdict, the games that would settle it four times in five:
    games_if_as_measured: int | None = None  # None if a seat is too near the tolerance to say
    games_if_level: int | None = None


def comparisons(players: int) -> int:
    """With two players, one seat's share gives the other's."""
    return players if players > 2 else 1


def judge(
    shares: Sequence[Mean], tolerance: float, confidence: float, even: float | None = None
) -> Judgement:
    """Unfair if any seat's interval lies wholly beyond the tolerance; fair if all lie within it.

    For the levels of a dealt factor in place of seats, `even` is one over the number of players.
    """
    even = even or 1 / len(shares)
    intervals = [share.share_interval(confidence) for share in shares]
    if any(low > even + tolerance or high < even - tolerance for low, high in intervals):
        return Judgement("unfair")
    if all(even - tolerance <= low and high <= even + tolerance for low, high in intervals):
        return Judgement("fair")
    return Judgement(
        "undecided",
        games_to_settle([share.value for share in shares], tolerance, confidence, even),
        games_to_settle([even] * len(shares), tolerance, confidence, even),
    )


def games_to_settle(
    shares: Sequence[float], tolerance: float, confidence: float, even: float | None = None
) -> int | None:
    """The games that would give a verdict with probability `POWER`, were these the true shares."""
    even = even or 1 / len(shares)

    def needed(share: float, miss_rate: float) -> float:
        room = abs(abs(share - even) - tolerance)
        # Wilson's interval tests with the spread at the bound, while the data have the share's own.
        bound = min(max(even + math.copysign(tolerance, share - even), 0), 1)
        width = z_score(confidence) * _spread(bound) + z_score(1 - 2 * miss_rate) * _spread(share)
        return (width / room) ** 2 if room > tolerance / 100 else math.inf

    if beyond := [share for share in shares if abs(share - even) > tolerance]:
        games = min(needed(share, 1 - POWER) for share in beyond)  # one seat suffices
    else:  # every seat must clear both bounds
        miss_rate = (1 - POWER) / (2 * comparisons(len(shares)))
        games = max(needed(share, miss_rate) for share in shares)
    games *= max(len(shares) * even, 1)  # with more levels than seats, each misses some games
    return _rounded_up(max(games, _FEWEST_GAMES)) if math.isfinite(games) else None


def games_for_precision(precision: float) -> int:
    """Enough games for a 95% interval of at most ±`precision`, whatever the share."""
    return math.ceil(_WIDEST_VARIANCE * (z_score(CONFIDENCE) / precision) ** 2)


def precision_of(games: float) -> float:
    """The reverse of `games_for_precision`."""
    return min(z_score(CONFIDENCE) * math.sqrt(_WIDEST_VARIANCE / games), 0.5)


def _spread(share: float) -> float:
    return math.sqrt(share * (1 - share))


def _rounded_up(games: float) -> int:
    """To two significant figures, since it is only an estimate."""
    step = 10 ** max(len(str(math.ceil(games))) - 2, 0)
    return int(math.ceil(games / step) * step)
