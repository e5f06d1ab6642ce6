"""The report on a rule change at several numbers of players."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from experiments.questions.compare.page import AFTER, SIDES, Contrast
from experiments.questions.shared import verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots

_TOGETHER = "The verdicts and clear changes hold together, over all the numbers of players."


def contents(found: Sequence[Contrast], singly: Sequence[Contents]) -> Contents:
    """`singly` has the report on each of `found`."""
    pairs = sorted(zip(found, singly, strict=True), key=lambda pair: _worst_first(pair[0]))
    worst, lead = pairs[0]
    counts = [each.players for each in found]
    when = f"After the change, with {worst.players} players"
    headline = f"{_effect(found)} {wording.led(when, verdicts.judged(worst.splits[1]))}"
    sections = [_overview(found), *(_at_one_count(*pair) for pair in pairs)]
    tables = {
        name: pd.concat([each.tables[name] for each in singly], ignore_index=True)
        for name in lead.tables
    }
    changes = {key: value for each in found for key, value in each.changes.items()}
    change = wording.house_rules(worst.house_rules) or wording.settings(changes)
    changes |= worst.house_rules
    context = (
        f"The change: {change or 'none'}. From "
        f"{wording.counted(worst.games, 'deal')} each with {wording.players(counts)}, played by "
        f"{wording.agent(worst.agent)} under each rule set."
    )
    return replace(
        lead,
        findings=[headline, *(text for each in sections for text in each.text)],
        tables=tables,
        sections=sections,
        method=f"{lead.method}\n\n{_TOGETHER}",
        summary={**lead.summary, "changes": changes, "player_counts": counts},
        verdict=verdicts.overall([each.splits[1] for each in found]),
        context=context,
    )


def spreads_table(found: Sequence[Contrast]) -> dict[str, Sequence[object]]:
    """A row for each number of players, and factor."""
    rows = pd.DataFrame(each.spread for each in found)
    nouns = [f", {each.splits[0].noun}s" for each in found]
    names = [
        f"{n}{noun * (len(set(nouns)) > 1)}" for n, noun in zip(rows["players"], nouns, strict=True)
    ]
    table: dict[str, Sequence[object]] = {"Players": names}
    for side in SIDES:
        judged = zip(rows[side], rows[f"{side}_verdict"], strict=True)
        table[f"Spread {side}"] = [f"{100 * spread:.1f} ({verdict})" for spread, verdict in judged]
    return table | {"Change": [wording.per_100(each.change_in_spread) for each in found]}


def _worst_first(contrast: Contrast) -> tuple[bool, int, float]:
    return contrast.evens() >= 0, verdicts.severity(contrast.splits[1])[0], -contrast.spread[AFTER]


def _effect(found: Sequence[Contrast]) -> str:
    noun = found[0].splits[0].noun
    said = list[str]()
    for side, word in ((-1, "less"), (1, "more")):
        if counts := [each.players for each in found if each.evens() == side]:
            whom = "" if said else f"makes the {noun}s "
            said.append(f"{whom}{word} even with {wording.players(counts)}")
    rest = [each.players for each in found if not each.evens()]
    if not said:
        return f"The change has no clear effect on how even the {noun}s are, at any count."
    unclear = f" With {wording.players(rest)} neither is clear." if rest else ""
    return f"The change {', but '.join(said)}.{unclear}"


def _overview(found: Sequence[Contrast]) -> Section:
    rows = pd.DataFrame(each.spread for each in found)
    rows = rows.assign(name=[wording.players([count]) for count in rows["players"]])
    label = "Change in spread (games in 100)"
    plot = Dots("change", rows, "change", label, per_100=True, line=0, corrected=True)
    note = (
        f"The spread says how uneven the {found[0].splits[0].noun}s are, in games in 100; 0 is "
        "level. So left of the line is more even."
    )
    return Section("By number of players", [], [plot], spreads_table(found), note)


def _at_one_count(contrast: Contrast, alone: Contents) -> Section:
    title = wording.players([contrast.players])
    first, *rest = alone.sections
    said = wording.led(f"With {title}", alone.findings[0])
    return replace(first, title=title, text=[said], folded=[*first.folded, *rest]).prefixed(
        f"{title}, "
    )
