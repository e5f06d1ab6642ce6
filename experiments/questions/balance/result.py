"""What a balance study measured, and the tables made of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from experiments.questions.balance.options import BalanceOptions
from experiments.questions.shared import verdicts
from experiments.questions.shared.components import Usage
from experiments.questions.shared.gaps import Gap
from experiments.report.contents import Tables, table_of
from experiments.stats.estimate import SHARE, Estimate
from experiments.stats.rerun import Shift
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, verdict_on
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec

Level = int | str  # a seat, or one outcome of something that is dealt
AGREES = "agrees"
DISAGREES = "disagrees"
CANNOT_TELL = "cannot tell"
_FACTOR_COLUMNS = ["agent", "factor", "level"]
_MEMBER_COLUMNS = ["agent", "by", "level", "member", "win", "win_low", "win_high"]


@dataclass(frozen=True)
class SelfPlay:
    """The games of one agent in every seat."""

    spec: AgentSpec
    games: int
    splits: dict[str, Split]  # by "seat", then by each dealt factor
    folder: str | None = None  # of its run
    repeats: bool = False  # whether it kept playing the same few games
    asked: str | None = None  # the factor that the question is about

    @property
    def agent(self) -> str:
        return self.spec.title

    @property
    def seats(self) -> Split:
        return self.splits["seat"]

    @property
    def factors(self) -> list[Split]:
        return [split for split in self.splits.values() if split is not self.seats]

    @property
    def in_order(self) -> list[Split]:
        """Any that was asked about, and then the worst first."""
        return sorted(
            self.splits.values(), key=lambda it: (it.by != self.asked, verdicts.severity(it))
        )

    @property
    def verdict(self) -> str | None:
        return verdicts.overall(self.in_order)

    def judged(self, verdict: str) -> list[Split]:
        return [split for split in self.in_order if split.verdict == verdict]


@dataclass(frozen=True)
class Match:
    """One challenger against the strongest agent so far, in every seat in turn."""

    challenger: str
    holder: str
    tally: Tally  # the challenger's


@dataclass(frozen=True)
class LevelCheck:
    """One level, with search and without. Each measure is its gap from the mean of all levels."""

    split: Split  # without search
    level: Level
    games: int  # with search
    win: Shift
    lead: Shift  # in points, over the rivals' mean

    @property
    def is_measured(self) -> bool:
        return not math.isnan(self.win.found.value)

    @property
    def share(self) -> Estimate:
        """Of the wins, with search."""
        return Estimate(*(self.split.even + each for each in self.win.found)).within(SHARE)

    @property
    def verdict(self) -> str:
        """With search, on this level alone."""
        return verdict_on([self.share], self.split.even, self.split.tolerance)

    @property
    def confirms(self) -> bool:
        """Whether search too has it clearly ahead, or behind.

        The lead shows that in fewer games, but counts only where it goes with the wins.
        """
        side = self.split.side(self.level)
        by_lead = self.lead.usual.side() == self.lead.found.side() == side
        is_clear = by_lead or self.win.found.side() == side
        return is_clear and side * self.win.found.value > 0 and not self.differs

    @property
    def differs(self) -> bool:
        """Whether it changes clearly, and so as to alter what would be said of it."""
        split = self.split
        side = split.side(self.level)
        was = verdict_on([split.tallies[self.level].corrected], split.even, split.tolerance)
        if was == self.verdict == "fair":
            return False
        is_same_side = self.win.found.side() == side
        if self.win.change.side():
            return not is_same_side or self.verdict not in (was, "undecided")
        if side and is_same_side:  # the wins have spoken
            return False
        return bool(self.lead.change.side()) and self.lead.found.side() != self.lead.usual.side()

    def row(self) -> dict[str, object]:
        return {
            "by": self.split.by,
            "level": self.level,
            "games": self.games,
            **self.share.columns("win"),
            **self.win.change.columns("win_change"),
            **self.lead.found.columns("lead"),
            **self.lead.change.columns("lead_change"),
            "differs": self.differs,
        }


@dataclass(frozen=True)
class Check:
    """The first deals of the strongest agent's, played again by the expert with search."""

    agent: str
    games: int
    leading: Split  # the verdict that the answer begins with
    levels: list[LevelCheck]

    @property
    def claim(self) -> LevelCheck | None:
        """The level that the answer puts ahead or behind, if it is not that all are fair."""
        split = self.leading
        level = verdicts.worst(split)
        if split.verdict == "fair" or not split.side(level):
            return None
        return next(it for it in self.levels if it.split is split and it.level == level)

    @property
    def differences(self) -> list[LevelCheck]:
        """The claim's first, and then the largest."""
        claim = self.claim
        found = [each for each in self.levels if each.differs]
        return sorted(found, key=lambda each: (each is not claim, -abs(each.win.change.value)))

    @property
    def outcome(self) -> str:
        """It agrees only by showing the same thing, and never for want of a clear difference."""
        if self.differences:
            return DISAGREES
        if self.claim:
            return AGREES if self.claim.confirms else CANNOT_TELL
        found = {each.verdict for each in self.levels if each.split is self.leading}
        return AGREES if {self.leading.verdict} == found == {"fair"} else CANNOT_TELL


@dataclass(frozen=True)
class Study:
    """At one number of players."""

    game: Game
    options: BalanceOptions
    self_plays: list[SelfPlay]  # the strongest agent's first
    matches: list[Match]
    check: Check | None = None

    @property
    def lead(self) -> SelfPlay:
        return self.self_plays[0]

    @property
    def others(self) -> list[SelfPlay]:
        return self.self_plays[1:]


@dataclass(frozen=True)
class Contrast:
    """Winners against the rest in one measure. A tied winner counts partly as each."""

    name: str
    games: int
    mean: float
    winners: float
    rest: float
    gap: Estimate
    z: float
    clear: bool


@dataclass(frozen=True)
class Outcome:
    """One level of a statistic that play decides: how often it comes, and how it fares."""

    name: str
    level: str
    games: int
    share: Estimate
    win: Estimate


@dataclass(frozen=True)
class Breakdown:
    """The mean of a statistic, at one level of the one that it is `per`."""

    name: str
    at: str
    level: str
    games: int
    mean: Estimate


@dataclass(frozen=True)
class Tension:
    """Means over the games."""

    rounds: Estimate
    decisions: Estimate
    margin: Estimate
    lead_changes: Estimate
    comeback: Estimate  # the share in which the winner was behind at half time


@dataclass(frozen=True)
class Round:
    """Shares of the games that reach it."""

    round: int
    games: int
    lead_change: Estimate
    comeback: Estimate  # the winner is behind as it ends


@dataclass(frozen=True)
class Play:
    """What a review of one agent's games found."""

    score_parts: list[Contrast]
    actions: list[Contrast]
    statistics: list[Contrast]
    outcomes: list[Outcome]
    breakdowns: list[Breakdown]
    tension: Tension
    rounds: list[Round]
    games: pd.DataFrame  # a row for each, with the columns that `tension` averages
    gaps: dict[tuple[str, Level], list[Gap]]  # by factor and level
    components: list[Usage]


def overall_verdict(studies: Sequence[Study]) -> str | None:
    return verdicts.overall([split for study in studies for split in study.lead.splits.values()])


def share_tables(study: Study) -> Tables:
    seats = [
        {"agent": each.agent, **row} for each in study.self_plays for row in each.seats.rows("seat")
    ]
    factors = [
        {"agent": each.agent, "factor": split.by, **row}
        for each in study.self_plays
        for split in each.factors
        for row in split.rows("level")
    ]
    members = [
        {"agent": each.agent, "by": by, **row}
        for each in study.self_plays
        for by, split in each.splits.items()
        for row in split.member_rows("level")
    ]
    return {
        "seats": pd.DataFrame(seats),
        "factors": pd.DataFrame(factors, columns=None if factors else _FACTOR_COLUMNS),
        "members": pd.DataFrame(members, columns=_MEMBER_COLUMNS),
    }


def check_tables(study: Study) -> Tables:
    """One, or none without a check."""
    found = study.check
    return {"search": pd.DataFrame(each.row() for each in found.levels)} if found else {}


def tables_by_players(studies: Sequence[Study]) -> Tables:
    tables = _stacked("players", {study.game.players: share_tables(study) for study in studies})
    tables["verdicts"] = pd.DataFrame(
        {"players": study.game.players, "agent": each.agent, "games": each.games, "by": by}
        | split.verdict_fields()
        for study in studies
        for each in study.self_plays
        for by, split in each.splits.items()
    )
    checks = {study.game.players: check_tables(study) for study in studies if study.check}
    return tables | _stacked("players", checks)


def play_tables(plays: Mapping[str, Play]) -> Tables:
    """`plays` are by agent."""
    return _stacked("agent", {agent: _tables_of(play) for agent, play in plays.items()})


def _tables_of(play: Play) -> Tables:
    tension = pd.DataFrame(
        {"name": each.name, "games": len(play.games)}
        | getattr(play.tension, each.name).columns("mean")
        for each in fields(Tension)
    )
    gaps = table_of(Gap, [gap for own in play.gaps.values() for gap in own])
    keys = [key for key, own in play.gaps.items() for _ in own]
    gaps.insert(0, "by", pd.Series([by for by, _ in keys], dtype=str))
    gaps.insert(1, "level", pd.Series([level for _, level in keys], dtype=object))
    return {
        "score_parts": table_of(Contrast, play.score_parts),
        "actions": table_of(Contrast, play.actions),
        "statistics": table_of(Contrast, play.statistics),
        "outcomes": table_of(Outcome, play.outcomes),
        "breakdowns": table_of(Breakdown, play.breakdowns),
        "tension": tension,
        "rounds": table_of(Round, play.rounds),
        "gaps": gaps.drop(columns="corrected"),
        "components": table_of(Usage, play.components),
    }


def _stacked(column: str, parts: Mapping[Any, Tables]) -> Tables:
    """Tables of one name end to end, with each part's key in a first `column`."""
    stacked = {}
    for name in next(iter(parts.values()), ()):
        every = {key: tables[name] for key, tables in parts.items()}
        filled = {key: table for key, table in every.items() if len(table)}
        table = pd.concat(filled or every, names=[column])
        stacked[name] = table.reset_index(0).reset_index(drop=True)
    return stacked


def summary(study: Study) -> dict[str, Any]:
    """Its keys in ``summary.json``."""
    levels = [
        {
            "agent": each.agent,
            "run": each.folder,
            "games": each.games,
            **each.seats.verdict_fields(),
            "seats": each.seats.rows("seat"),
            "factors": {split.by: split.verdict_fields() for split in each.factors},
        }
        for each in study.self_plays
    ]
    matches = [
        {"challenger": each.challenger, "against": each.holder, **each.tally.to_row()}
        for each in study.matches
    ]
    return {
        "tolerance": study.lead.seats.tolerance,
        "verdict": study.lead.verdict,
        "levels": levels,
        "matches": matches,
        "search": check_summary(study),
    }


def check_summary(study: Study) -> dict[str, Any] | None:
    found = study.check
    return {"agent": found.agent, "games": found.games, "outcome": found.outcome} if found else None
