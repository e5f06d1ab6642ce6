"""The report on a rule change."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Picture, Section
from experiments.report.pages import board
from experiments.report.plots import Dots
from experiments.report.wording import sentence
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim import Game

SIDES = BEFORE, AFTER = "before", "after"
_NAMED = 3  # moves in one sentence
SPREAD = (
    "The spread is the standard deviation of the win shares, less what chance alone would give; 0 "
    "is level. Its intervals are found by simulating the error of the shares."
)
METHOD = (
    "Both rule sets play the same deals with the same agent in every seat, so differences are "
    "paired by deal. The intervals of the win shares are widened (Bonferroni) so that all hold "
    "together with 95% confidence, and so are those of their changes. A change is clear if its "
    f"interval leaves out zero. Other ranges are plain 95% intervals.\n\n{SPREAD}"
)


@dataclass(frozen=True)
class Contrast:
    """Two runs on the same deals."""

    agent: str
    games: int
    changes: dict[str, Any]
    splits: list[Split]  # before, and after
    shares: pd.DataFrame
    spread: dict[str, Any]
    members: pd.DataFrame  # `shares` by each member of a panel alone; empty without one
    house_rules: dict[str, str]  # that only the second has

    @property
    def players(self) -> int:
        return int(self.spread["players"])

    @property
    def change_in_spread(self) -> Estimate:
        """With its corrected interval."""
        return Estimate(
            *(self.spread[key] for key in ("change", "corrected_low", "corrected_high"))
        )

    def evens(self) -> int:
        """1 if the shares become clearly more even, -1 if less, else 0."""
        return -self.change_in_spread.side()

    def effect(self) -> str:
        """What the change does to the shares, in a sentence or two."""
        noun = self.splits[0].noun
        moves = self._moves()
        if not self.shares["change"].any():
            return f"The change leaves the wins as they were: no {noun}'s share changes at all."
        if side := self.evens():
            effect = f"makes the {noun}s {'more' if side > 0 else 'less'} even"
        elif moves:
            effect = f"shifts wins between the {noun}s, without clearly evening them out"
        else:
            effect = f"has no clear effect on the {noun}s"
            bound = self.shares[["corrected_low", "corrected_high"]].abs().max(axis=None)
            if bound < 1:
                effect += f": no share moves by more than {verdicts.at_most(bound)}"
        return " ".join(map(sentence, filter(None, [f"the change {effect}", moves])))

    def headline(self) -> str:
        """With the verdict on the changed rules."""
        before, after = map(verdicts.judged, self.splits)
        when = "With it or without" if before == after else "After the change"
        return f"{self.effect()} {wording.led(when, after)}"

    def details(self) -> list[str]:
        before, after = map(verdicts.judged, self.splits)
        said = [wording.led("Before the change", before) * (before != after), self.splits[1].note]
        return list(filter(None, said))

    def _moves(self) -> str:
        clear = self.shares[self.shares["clear"]].sort_values("change", key=abs, ascending=False)
        told: list[str] = []
        for row in clear.to_dict("records")[: 1 if len(self.shares) == 2 else _NAMED]:
            form = ".0%" if abs(row["change"]) > verdicts.CLOSE else ".1%"
            span = f"from {row[BEFORE]:{form}} to {row[AFTER]:{form}}"
            name = verdicts.named(self.splits[0], row["level"])
            told.append(f"{name} {span}" if told else f"{name} goes {span} of the wins")
        return wording.joined(told) if told else ""

    def section(self, title: str, prefix: str = "") -> Section:
        first = self.splits[0]
        rows = self._rows()
        sides = {side.capitalize(): side for side in SIDES}
        both = Dots("shares", rows, sides, "Win share", percent=True, line=first.even)
        change = Dots("change", rows, "change", "Change (games in 100)", per_100=True, line=0)
        plots = [
            replace(both, band=first.tolerance, corrected=True),
            replace(change, corrected=True),
        ]
        table = {wording.capital(first.noun): [*rows["name"], "Spread"]}
        for heading, side in sides.items():
            spread = wording.per_100(Estimate.read(self.spread, side), ".1f")
            table[heading] = [*wording.column(rows, f"{side}_corrected", wording.share), spread]
        changes = wording.column(
            rows.assign(corrected=rows["change"]), "corrected", wording.per_100
        )
        table["Change (games in 100)"] = [
            *changes,
            wording.per_100(self.change_in_spread),
        ]
        note = (
            f"{shares.reading(first)} The spread says how uneven the {first.noun}s are; 0 is level."
        )
        own = {row["name"]: self._by_member(row["level"]) for row in rows.to_dict("records")}
        folded = shares.by_member(own, change=True)
        if len(rows) > shares.MANY_LEVELS:
            folded = [Section(f"Every {first.noun}", table=table), *folded]
            table = {}
        return Section(title, [], plots, table, note, folded=folded).prefixed(prefix)

    def _rows(self) -> pd.DataFrame:
        """For each level, all that the charts draw."""
        rows = self.shares.assign(
            name=[shares.label(self.splits[0], each) for each in self.shares["level"]]
        )
        for side, split in zip(SIDES, self.splits, strict=True):
            own = shares.rows(split, side).filter(regex=f"^(level$|{side}_(corrected|members))")
            rows = rows.merge(own, on="level")
        rows["change_members"] = [
            [it.value for it in self._by_member(each)] for each in rows["level"]
        ]
        many = len(rows) > shares.MANY_LEVELS
        return rows.sort_values("change", key=abs, ascending=False) if many else rows

    def _by_member(self, level: Any) -> list[Estimate]:
        own = (row for row in self.members.to_dict("records") if row["level"] == level)
        return [Estimate.read(row, "change") for row in own]


def contents(
    found: Contrast, averages: pd.DataFrame, games: tuple[Game, Game], seed: int
) -> Contents:
    """`games` are those before and after."""
    after = found.splits[1]
    players = wording.seated(games[0].players)
    change = wording.house_rules(found.house_rules)
    change = change or wording.settings(found.changes, games[0].parameters)
    context = (
        f"The change: {change or 'none; the two rule sets are the same'}. From "
        f"{wording.counted(found.games, 'deal')} with {players}, played by "
        f"{wording.agent(found.agent)} under each rule set."
    )
    sections = [found.section("Before and after"), _average_player(averages)]
    tables = {"shares": found.shares, "spread": pd.DataFrame([found.spread]), "averages": averages}
    summary = {"agent": found.agent, "by": after.by, "tolerance": after.tolerance}
    return Contents(
        "what does the change do?",
        [found.headline(), *found.details(), *sections[1].text],
        [f"Only the rules differ between the runs, so they are the cause. {wording.AGENTS_CAVEAT}"],
        tables | {"members": found.members},
        sections,
        METHOD + f"\n\n{shares.MEMBERS_METHOD}" * shares.has_members(after),
        summary | {"changes": found.changes | found.house_rules},
        verdict=after.verdict,
        advice=verdicts.what_would_settle(after) if after.verdict == "undecided" else "",
        context=context,
        boards=_boards(games, seed),
    )


def _boards(games: tuple[Game, Game], seed: int) -> list[Picture] | None:
    """Both, where the change shows."""
    before = board(games[0], seed, "One deal as it starts, before the change.")
    after = board(games[1], seed, "The same deal after the change.")
    differ = [each.svg for each in before] != [each.svg for each in after]
    return before + after if differ else None


def _average_player(averages: pd.DataFrame) -> Section:
    rows = averages.assign(name=averages["name"].map(_figure))
    # Against its own size, so that florins do not outweigh points.
    size = rows["change"].abs() / rows[list(SIDES)].abs().max(axis=1)
    clear = rows.assign(size=size)[rows["clear"]].sort_values("size", ascending=False)
    moved = [
        f"{row['name']} ({wording.pair(row[BEFORE], row[AFTER])})"
        for row in clear.to_dict("records")[:_NAMED]
    ]
    text = "An average player's score and play show no clear change."
    if moved:
        text = f"An average player's game changes most in {wording.joined(moved)}."
    folded = [Section("Every figure", table=_shown(rows))]
    return Section("How play changes", [text], table=_shown(clear) if moved else {}, folded=folded)


def _figure(name: str) -> str:
    part = name.removeprefix("score_")
    return wording.spoken(name if part == name else f"points for {part}")


def _shown(rows: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "For a player": list(map(wording.capital, rows["name"])),
        **{side.capitalize(): [wording.fixed(it, ",.2f") for it in rows[side]] for side in SIDES},
        "Change": wording.column(rows, "change", wording.change),
    }
