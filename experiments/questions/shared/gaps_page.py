"""The gaps between two groups of players, as sentences, a chart and a table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from experiments.questions.shared.gaps import ACTION, PART, SCORE, STATISTIC, Gap
from experiments.questions.shared.sentences import say
from experiments.report import column_words, wording
from experiments.report.contents import table_of
from experiments.report.plots import Dots
from meeple_sim import Game

_PARTS = 3  # that a sentence names
_LEAST_PART = 0.25  # of the largest part's gap, for another to be named
_CLOSE = 0.02  # two shares so near need a decimal


class _Fact(NamedTuple):
    does: str
    usual: str  # the others' figure


def account(game: Game, gaps: Sequence[Gap], who: str, others: str, most: int) -> str:
    """What `who` does otherwise than `others`, in up to `most` facts, and where they score."""
    if not any(gap.clear for gap in gaps):
        return say("no_clear_gap")
    top = facts(gaps)[:most]
    phrases = column_words.phrases(game)
    does = [say("facts", who, others, [_fact(gap, phrases) for gap in top])] if top else []
    scores = _points(gaps, who)
    effects = (abs(gap.effect) for gap in gaps if gap.clear and gap.kind == PART)
    points_lead = top and max(effects, default=0) > abs(top[0].effect)
    return " ".join(scores + does if points_lead else does + scores) or say("no_telling_gap")


def facts(gaps: Sequence[Gap]) -> list[Gap]:
    """The actions and statistics that are named, the most telling first."""
    return sorted((gap for gap in gaps if gap.named), key=lambda gap: gap.named)


def parts_plot(name: str, gaps: Sequence[Gap], label: str) -> list[Dots]:
    """None where only one part of the score varies. Its bars are the corrected intervals."""
    rows = table_of(Gap, _parts(gaps))
    rows["name"] = [wording.capital(wording.spoken(each)) for each in rows["name"]]
    return [Dots(name, rows, "gap", label, line=0, corrected=True)] if len(rows) else []


def largest(game: Game, gaps: Sequence[Gap], own: str, others: str) -> dict[str, list[str]]:
    """The named facts and the clear gaps in points, under these two groups' headings."""
    shown = facts(gaps) + [gap for gap in gaps if gap.clear and gap.kind in (SCORE, PART)]
    headings = column_words.headings(game)
    table = {
        "In a game": [_heading(gap, headings) for gap in shown],
        own: [wording.fixed(gap.mean, ",.2f") for gap in shown],
        others: [wording.fixed(gap.others, ",.2f") for gap in shown],
        "Gap": [wording.number(gap.gap, "+,.2f") for gap in shown],
    }
    return table if shown else {}


def _parts(gaps: Sequence[Gap]) -> list[Gap]:
    """A lone one would only repeat the score."""
    parts = [gap for gap in gaps if gap.kind == PART]
    return parts if len(parts) > 1 else []


def _points(gaps: Sequence[Gap], who: str) -> list[str]:
    """The longest bar of `parts_plot` is always told, lest a smaller one pass for the reason."""
    said = []
    for total in (gap.gap.value for gap in gaps if gap.clear and gap.kind == SCORE):
        points = format(abs(total), _form(total))
        said.append(say("scores_more" if total > 0 else "scores_fewer", who, points))
    parts = sorted(_parts(gaps), key=lambda gap: -abs(gap.gap.value))
    if not parts or not parts[0].gap.value:
        return said
    if not parts[0].clear:
        said.append(say("unclear_part", _part(parts[0])))
    least = _LEAST_PART * abs(parts[0].gap.value)
    clear = [_part(gap) for gap in parts if gap.clear and abs(gap.gap.value) >= least]
    if len(clear) > 1:
        said.append(say("clear_parts", clear[:_PARTS]))
    elif clear:
        said.append(say("clear_part", clear[0]))
    return said


def _part(part: Gap) -> str:
    points = part.gap.value
    return f"{wording.fixed(points, '+' + _form(points))} from {wording.spoken(part.name)}"


def _form(gap: float) -> str:
    """Enough decimals to show the gap."""
    return f",.{sum(abs(gap) < size for size in (30, 0.2, 0.02))}f"


def _fact(gap: Gap, phrases: Mapping[str, str]) -> _Fact:
    if gap.kind == STATISTIC:
        phrase = phrases[gap.name]
    else:
        phrase = f"plays {wording.quoted(gap.name)} {{value}} times a game"
    form = _form(gap.gap.value)
    if "{value}" not in phrase:
        phrase += " in {value} of games"
        form = ".1%" if abs(gap.gap.value) < _CLOSE else ".0%"
    does = phrase.replace("{value}", wording.fixed(gap.mean, form))
    return _Fact(does, wording.fixed(gap.others, form))


def _heading(gap: Gap, headings: Mapping[str, str]) -> str:
    if gap.kind == ACTION:
        return f"Plays {wording.quoted(gap.name)}"
    if gap.kind == STATISTIC:
        return headings[gap.name]
    return "Points" if gap.kind == SCORE else f"Points from {wording.spoken(gap.name)}"
