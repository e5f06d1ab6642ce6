"""Whether shares are even: a test of equivalence against a tolerance, and the games it needs."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from experiments.stats.agreement import REACH, Agreement, agreement
from experiments.stats.estimate import CONFIDENCE, Estimate, t_score, z_score
from experiments.stats.tally import Tally

Verdict = Literal["unfair", "fair", "undecided"]

POWER = 0.8
_FEWEST_GAMES = 30  # below which the shares that it starts from mean little
_MOST_MEMBERS = 64  # that it would advise
_SPURIOUS = 1.5  # standard deviations of the estimate of a disagreement that is in truth nil
_PATIENCE = 8  # times the games that members who agree would need
_WIDEST_VARIANCE = 0.25  # of one game's win share


def verdict_on(shares: Sequence[Estimate], even: float, tolerance: float) -> Verdict:
    """Unfair if any interval lies wholly beyond the tolerance; fair if all lie within it."""
    lowest = even - tolerance
    highest = even + tolerance
    if any(share.low > highest or share.high < lowest for share in shares):
        return "unfair"
    inside = all(lowest <= share.low and share.high <= highest for share in shares)
    return "fair" if inside else "undecided"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    # For an undecided verdict, the games that would settle it four times in five:
    games_if_as_measured: int | None = None  # None if no number of games alone would
    games_if_level: int | None = None
    bound: float | None = None  # no share is further than this from even; None if one is unknown
    # Where a panel's members disagree too much for games alone, a size of panel that would do:
    members_needed: int | None = None
    games_with_members: int | None = None


@dataclass(frozen=True)
class Split:
    """A run's win shares by seat, or by the levels of a dealt factor, and the verdict on them."""

    by: str
    noun: str  # what a report calls `by`
    tallies: dict[Any, Tally]  # of the levels that were dealt
    even: float
    tolerance: float  # as a share
    confidence: float  # of each interval that the verdict rests on
    judgement: Judgement | None  # None with one player
    note: str = ""  # the game's caution about this factor
    called: str = ""  # how the game names one level, at {}

    @property
    def verdict(self) -> str | None:
        return self.judgement.verdict if self.judgement else None

    def side(self, level: Any) -> int:
        """1 if it clearly wins more than an even share, -1 if less, else 0."""
        return self.tallies[level].corrected.side(self.even) if level in self.tallies else 0

    def is_outside(self, level: Any) -> bool:
        """Whether its interval lies wholly beyond the tolerance."""
        return verdict_on([self.tallies[level].corrected], self.even, self.tolerance) == "unfair"

    def agreement(self, level: Any) -> Agreement | None:
        """Of a panel's members, on whether it wins more or less than an even share."""
        tally = self.tallies[level]
        own = [each.value for each in tally.members]
        return agreement(tally.win.value, own, tally.variance, self.even, self.confidence)

    def is_disputed(self, level: Any) -> bool:
        """Whether a panel's members clearly disagree on that."""
        return (found := self.agreement(level)) is not None and found.consensus == "disagree"

    def is_withheld(self, level: Any) -> bool:
        """Whether a panel's members keep it from being called strong or weak.

        A card or a board needs their agreement. A seat is spared only by their disagreement, since
        a large panel's members cannot each be measured to the few games in 100 that matter there.
        """
        if self.by == "seat":
            return self.is_disputed(level)
        return (found := self.agreement(level)) is not None and found.consensus != "agree"

    def rows(self, key: str) -> list[dict[str, Any]]:
        return [
            {key: level, **tally.to_row(), **tally.corrected.bounds("corrected")}
            for level, tally in self.tallies.items()
        ]

    def member_rows(self, key: str) -> list[dict[str, Any]]:
        """Each level's win share as each member of a panel would give it alone."""
        return [
            {key: level, "member": member, **win.columns("win")}
            for level, tally in self.tallies.items()
            for member, win in enumerate(tally.members)
        ]

    def verdict_fields(self) -> dict[str, Any]:
        return asdict(self.judgement) if self.judgement else {"verdict": None}


def seat_comparisons(players: int) -> int:
    """With two players, one seat's share gives the other's."""
    return players if players > 2 else 1


def judge(
    tallies: Sequence[Tally], even: float, tolerance: float, confidence: float, cost: float = 1.0
) -> Judgement:
    """`confidence` is that of their corrected intervals. A level is seen once in `cost` games."""
    shares = [each.corrected for each in tallies]
    members = tallies[0].variance.members
    bound = max(max(share.high - even, even - share.low) for share in shares)
    if (verdict := verdict_on(shares, even, tolerance)) != "undecided":
        return Judgement(verdict, bound=bound)

    def games(values: list[float], size: int = members) -> int | None:
        """With a panel of `size`."""
        if not size:
            return games_to_settle(values, even, tolerance, confidence, inflation=cost)
        lasting = [each.variance.between * each.variance.members_differ for each in tallies]
        # New members would also move the shares.
        quantile = t_score(confidence, size) + (size > members) * z_score(2 * POWER - 1)
        margins = [quantile * math.sqrt(each * members / size) for each in lasting]
        # Luck passes for disagreement in some seat, by about this many times its own variance.
        inflation = 1 + _SPURIOUS * math.sqrt(2 / (size - 1)) / even
        # Where they seem to differ by more, but not clearly, that may be so again.
        unclear = (each.variance for each in tallies if not each.variance.members_differ)
        inflation = max([inflation, *(each.total / each.games for each in unclear if each.games)])
        return games_to_settle(values, even, tolerance, confidence, margins, inflation * cost)

    measured = [share.value for share in shares]
    found = Judgement(verdict, games(measured), games([even] * len(shares)), bound)
    if members and not found.games_if_as_measured:
        fewest = games(measured, 0)
        for size in range(2 * members, _MOST_MEMBERS + 1, members) if fewest else ():
            if (needed := games(measured, size)) and needed <= _PATIENCE * (fewest or 0):
                return replace(found, members_needed=size, games_with_members=needed)
    return found


def with_members_heard(split: Split, cost: float = 1.0) -> Split:
    """It stays unfair only for a level that is not withheld. A level is seen once in `cost` games.

    The games that would settle it must then show the members' agreement too.
    """
    found = split.judgement
    outside = list(filter(split.is_outside, split.tallies))
    if found is None or not all(map(split.is_withheld, outside)):
        return split
    if outside:
        found = Judgement("undecided", bound=found.bound)
    needed = [
        cost * tally.games * tally.variance.member_luck * (REACH / gap) ** 2
        for level, tally in split.tallies.items()
        if (gap := abs(tally.win.value - split.even)) > split.tolerance
        and not split.is_disputed(level)
    ]
    if split.by != "seat" and needed and (outside or found.games_if_as_measured):
        games = max(_rounded_up(min(needed)), found.games_if_as_measured or _FEWEST_GAMES)
        found = replace(found, games_if_as_measured=games)
    return replace(split, judgement=found)


def games_to_settle(
    shares: Sequence[float],
    even: float,
    tolerance: float,
    confidence: float,
    margins: Sequence[float] = (),
    inflation: float = 1.0,
) -> int | None:
    """The games that would give a verdict with probability `POWER`, were these the true shares.

    `margins` are what would be left of their intervals after any number of games. `inflation` is
    that of the variance which games do shrink.
    """

    def needed(share: float, margin: float, beta: float) -> float:
        distance = math.sqrt(max((abs(share - even) - tolerance) ** 2 - margin**2, 0))
        # Wilson's interval tests with the SD at the bound, while the data have the share's own.
        bound = min(max(even + math.copysign(tolerance, share - even), 0), 1)
        width = z_score(confidence) * _sd(bound) + z_score(1 - 2 * beta) * _sd(share)
        return (width / distance) ** 2 if distance > tolerance / 100 else math.inf

    levels = list(zip(shares, margins or [0.0] * len(shares), strict=True))
    if beyond := [level for level in levels if abs(level[0] - even) > tolerance]:
        games = min(needed(*level, 1 - POWER) for level in beyond)  # one seat suffices
    else:  # every seat must clear both bounds
        beta = (1 - POWER) / (2 * seat_comparisons(len(shares)))
        games = max(needed(*level, beta) for level in levels)
    games *= inflation
    return _rounded_up(max(games, _FEWEST_GAMES)) if math.isfinite(games) else None


def games_for_precision(precision: float) -> int:
    """Enough games for a 95% interval of at most ±`precision`, whatever the share."""
    return math.ceil(_WIDEST_VARIANCE * (z_score(CONFIDENCE) / precision) ** 2)


def precision_of(games: float) -> float:
    """The reverse of `games_for_precision`."""
    return min(z_score(CONFIDENCE) * math.sqrt(_WIDEST_VARIANCE / games), 0.5)


def _sd(share: float) -> float:
    return math.sqrt(share * (1 - share))


def _rounded_up(games: float) -> int:
    """To two significant figures, since it is only an estimate."""
    step = 10 ** max(len(str(math.ceil(games))) - 2, 0)
    return int(math.ceil(games / step) * step)
