"""The settings that were tried, with a column for each rule."""

import itertools
from collections.abc import Sequence

import pandas as pd

from experiments.questions.tune.page.answer import components
from experiments.questions.tune.page.found import Found
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.plots import Dots

_SHOWN = 12
_CHARTED_CASES = 3
_LEVEL_COLUMNS = 6
_LONGEST_CELL = 24


def section(found: Found) -> Section:
    shown = list(found.ranking)[:_SHOWN]
    if found.winner not in shown:
        shown[-1] = found.winner
    rows = found.tables["settings"]
    cases = {
        found.case(*case): own.set_index("trial").loc[shown]
        for case, own in rows.groupby(["players", "by"], sort=False)
    }
    table = _rules(found, shown)
    for name, own in cases.items():
        if len(cases) == 1:
            table["Spread"] = wording.column(own, "spread", wording.per_100, form=".1f")
        else:
            table[name] = [wording.fixed(100 * each, ".1f") for each in own["spread"]]
    lost = next(iter(cases.values()))["out_of_play"]
    table["Note"] = [_note(found, number, lost[number]) for number in shown]
    order = f"The {_SHOWN} fairest" if len(found.ranking) > _SHOWN else "The fairest first"
    note = (
        f"{order}; {wording.counted(int(rows['games'].iloc[0]), 'game')} each, played by "
        f"{wording.agent(found.confirmed[0].agent)}. The spread is how far a typical win share "
        "lies from even, in games in 100. The chart's rows are values of "
        f"{wording.joined(f'`{key}`' for key in found.ranking[0])}."
    )
    plots = [_chart(found, shown, cases)]
    text = [*why_this_one(found), *losses(found)]
    return Section("Settings tried", text, plots, table, note, folded=_shares(found, shown))


def why_this_one(found: Found) -> list[str]:
    fairest, setting = next(iter(found.ranking.items()))
    if fairest == found.winner:
        return []
    chosen = "the winner" if found.changes else "leaving the rules alone"
    return [
        f"Of {wording.counted(len(found.ranking), 'setting')}, `{wording.settings(setting)}` "
        f"measured fairest. But {chosen} is not clearly worse, and changes less."
    ]


def losses(found: Found) -> list[str]:
    lost = found.tables["settings"].drop_duplicates("trial")["out_of_play"]
    lost = lost[lost != ""]
    if lost.empty:
        return []
    names = components(list(dict.fromkeys("; ".join(lost).split("; "))))
    verb = "takes" if len(lost) == 1 else "take"
    return [
        f"{wording.counted(len(lost), 'setting')} {verb} something out of play, which is then "
        f"almost never used: {names}."
    ]


def cell(value: object) -> str:
    """A rule's value, short enough for a table."""
    text = f"{value:.4g}" if isinstance(value, float) else wording.value(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _rules(found: Found, shown: list[int]) -> dict[str, Sequence[object]]:
    table = _shared_table(found)
    return {
        key.removeprefix(table): [cell(found.ranking[it][key]) for it in shown]
        for key in found.ranking[0]
    }


def _shared_table(found: Found) -> str:
    """The start of all the varied keys, such as "boards.2.", which the headings leave out."""
    keys = list(found.ranking[0])
    steps = zip(*(key.split(".")[:-1] for key in keys), strict=False)
    shared = itertools.takewhile(lambda each: len(set(each)) == 1, steps)
    table = "".join(f"{each[0]}." for each in shared)
    return table if len(keys) > 1 and all(key[len(table) :][:1].isalpha() for key in keys) else ""


def _note(found: Found, number: int, lost: str) -> str:
    rows = found.tables["settings"]
    unchanged = not rows["changes"][rows["trial"] == number].any()
    notes = ["chosen"] * (number == found.winner) + ["no change"] * unchanged
    return "; ".join(notes + [f"{lost.count('; ') + 1} out of play"] * bool(lost))


def _chart(found: Found, shown: list[int], cases: dict[str, pd.DataFrame]) -> Dots:
    """Of many cases, those in which the settings differ most."""
    charted = sorted(cases, key=lambda name: -cases[name]["spread"].std(ddof=0))[:_CHARTED_CASES]
    rows = pd.DataFrame(
        {"name": [", ".join(map(cell, found.ranking[it].values())) for it in shown]}
    )
    for name in charted:
        for end in ("", "_low", "_high"):
            rows[name + end] = cases[name][f"spread{end}"].to_numpy()
    values = {name: name for name in cases if name in charted}
    label = "Spread, in games in 100" if len(cases) > 1 else f"Spread of the {charted[0].lower()}"
    return Dots("spread", rows, values, label, per_100=True, line=0)


def _shares(found: Found, shown: list[int]) -> list[Section]:
    """Each level's win share, where they are few enough for a table."""
    sections = []
    for (players, by), rows in found.tables["shares"].groupby(["players", "by"], sort=False):
        if rows["level"].nunique() <= _LEVEL_COLUMNS:
            table = _rules(found, shown)
            for level, own in rows.groupby("level", sort=False):
                heading = f"{found.nouns[by].capitalize()} {wording.spoken(str(level))}"
                table[heading] = [f"{each:.1%}" for each in own.set_index("trial")["win"][shown]]
            sections.append(Section(f"Win shares: {found.case(players, by).lower()}", table=table))
    return sections
