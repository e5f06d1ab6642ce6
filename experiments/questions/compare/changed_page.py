"""The sections on the thing that was changed: its use and worth, and the parts of the score."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from experiments.questions.compare.result import Average, Change, ComponentChange
from experiments.questions.compare.touched import CHANGED, NEW, Component
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences
from experiments.stats.estimate import Estimate

say = Sentences(__package__)
_NAMED = 3  # components or parts, in sentences
_PART = "score_"


def on_components(changes: Sequence[ComponentChange]) -> list[str]:
    """A paragraph for each of the first few, those that moved clearly before the others."""
    ranked = sorted(changes, key=lambda each: (each.status != NEW, not _is_clear(each)))
    said = [_paragraph(each) for each in ranked[:_NAMED]]
    return [*said, say("more_components", len(ranked) - _NAMED)] if ranked[_NAMED:] else said


def components_section(changes: Sequence[ComponentChange]) -> Section:
    def cells(found: Sequence[Change | None], side: str, text: Callable[..., str]) -> list[str]:
        estimates = (getattr(each, side) if each else Estimate() for each in found)
        return [text(each) if _is_known(each) else "" for each in estimates]

    uses = [each.use for each in changes]
    worths = [each.worth for each in changes]
    table = {
        "What changed": [wording.capital(_called(it.component, it.status)) for it in changes],
        "Used before": cells(uses, "before", wording.share),
        "Used after": cells(uses, "after", wording.share),
        "Change (players in 100)": cells(uses, "corrected", wording.per_100),
        "Points before": cells(worths, "before", wording.number),
        "Points after": cells(worths, "after", wording.number),
        "Change in points": cells(worths, "corrected", wording.change),
    }
    note = [say("use_note")]
    if any(worths):
        note.append(say("worth_note"))
    if left_out := sum(each.left_out for each in changes):
        note.append(say("not_valued", left_out))
    return Section("What was changed", table=table, note=" ".join(note))


def on_parts(averages: Sequence[Average]) -> list[str]:
    """One sentence, or none unless a part of the score moved clearly."""
    clear = [each for each in _parts(averages) if each.clear][:_NAMED]
    moved = [say("part", _part(it), it.mean.before.value, it.mean.after.value) for it in clear]
    return [say("parts_moved", moved)] if moved else []


def parts_sections(averages: Sequence[Average]) -> list[Section]:
    """One, or none where the score has a single part."""
    if not (parts := _parts(averages)):
        return []
    rows = pd.DataFrame(
        {"name": wording.capital(_part(each)), **each.mean.change.columns("change")}
        | each.mean.corrected.bounds("corrected")
        for each in parts
    )
    plot = Dots("score parts", rows, "change", "Change in points", line=0, corrected=True)
    table = {
        "A player's points from": list(rows["name"]),
        "Before": [wording.fixed(each.mean.before.value, ",.2f") for each in parts],
        "After": [wording.fixed(each.mean.after.value, ",.2f") for each in parts],
        "Change": [wording.change(each.mean.corrected) for each in parts],
    }
    text = [] if on_parts(averages) else [say("parts_unclear")]
    return [Section("Where the points moved", text, [plot], table)]


def is_part(average: Average) -> bool:
    return average.name.startswith(_PART)


def _parts(averages: Sequence[Average]) -> list[Average]:
    """The largest change first. A lone one would only repeat the score."""
    parts = sorted(filter(is_part, averages), key=lambda each: -abs(each.mean.change.value))
    return parts if len(parts) > 1 else []


def _part(average: Average) -> str:
    return wording.spoken(average.name.removeprefix(_PART))


def _is_known(estimate: Estimate) -> bool:
    return not math.isnan(estimate.value)


def _is_clear(change: ComponentChange) -> bool:
    return change.use.clear or change.worth_moves


def _called(component: Component, status: str) -> str:
    name = f"{component.kind} {wording.quoted(wording.spoken(component.name))}"
    name = f"{name} of {component.owner}" if component.owner else name
    return name if status == CHANGED else f"{status} {name}"


def _paragraph(change: ComponentChange) -> str:
    said = [say(f"use_{_case(change.use)}", _called(change.component, change.status), change.use)]
    if change.misplayed:
        said.append(say("worth_misplayed", change.round, change.misplayed))
    elif (found := change.agreement) and not change.worth_moves:
        said.append(say(f"worth_members_{found.consensus}", change.round, change.worth, found))
    elif change.worth:
        said.append(say(f"worth_{_case(change.worth)}", change.round, change.worth))
    return " ".join(said)


def _case(change: Change) -> str:
    if not _is_known(change.before):
        return "after_only" if _is_known(change.after) else "unknown"
    if not _is_known(change.after):
        return "before_only"
    return "moves" if change.clear else "unclear"
