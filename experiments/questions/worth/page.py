"""The report on what gifts are worth."""

import math
from collections.abc import Collection, Sequence

import pandas as pd

from experiments.questions.shared.shares import MEMBERS_METHOD
from experiments.questions.worth.result import (
    DEPENDS_ON_PRICE,
    DISPUTED,
    MISPLAYED,
    OUT_OF_LINE,
    UNDECIDED,
    Valuation,
    Worth,
)
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots, Lines, Plot
from experiments.report.sentences import Sentences
from experiments.stats.estimate import Estimate
from meeple_sim.engine.gifts import MONEY, NOTHING

_POINTS = "Points gained on the rivals"
_WINS = "Wins gained in 100 games"
_NAMED = 3  # further verdicts in the headline
_WHOLE_FROM = 100  # smaller sums of money need a decimal
# Of a larger kind, the first chart has only so many of each end.
_SMALL_KIND = 8
_ENDS = 2


def _money_form(result: Valuation) -> str:
    return ",.0f" if result.largest_sum >= _WHOLE_FROM else ".1f"


def _money(result: Valuation, money: Estimate) -> str:
    """With its interval. A star marks a worth past the largest sum."""
    form = _money_form(result)
    value, low, high = (wording.fixed(x, form) if math.isfinite(x) else "?" for x in money)
    if math.isfinite(money.value):
        return f"{value}{'*' * (money.value > result.largest_sum)} ({low} to {high})"
    return f"over {result.largest_sum:,}" if money.low > result.largest_sum else "unknown"


def _surplus(result: Valuation, surplus: Estimate) -> str:
    form = f"+{_money_form(result)}"
    value, low, high = (wording.fixed(x, form) if math.isfinite(x) else "?" for x in surplus)
    return f"{value} ({low} to {high})" if math.isfinite(surplus.value) else ""


say = Sentences(__package__, money=_money, money_form=_money_form, surplus=_surplus)


def contents(result: Valuation) -> Contents:
    tables = result.tables()
    measured = result.measured
    things = [each for each in measured if each.kind not in (MONEY, NOTHING.kind)]
    rated = [each for each in things or measured if each.verdict != MISPLAYED]
    headline = " ".join([*_answer(result, rated), *_on_misplay(result)]) or say("nothing_measured")
    sections = [_ranking(result)] if measured else []
    if _misplayed(result):
        sections.append(_errors(result))
    for kind in dict.fromkeys(each.kind for each in result.gifts):
        if own := [each for each in things if each.kind == kind]:
            sections.append(_kind(result, own, headline))
    method = [say("method"), say("method_of_verdicts", result)]
    if any(each.effect.games for each in result.sums):
        sections.append(_exchange(result))
        method.append(say("method_of_money", result))
    if "members" in tables:
        sections.append(_members(measured))
        method.append(MEMBERS_METHOD)
    untaken = [each for each in result.gifts if not each.effect.games]
    findings = [
        headline,
        *(text for section in sections for text in section.text),
        *(say("never_taken", _in_round(untaken, number)) for number in _rounds(untaken)),
    ]
    flagged = bool(_by_gift(measured, OUT_OF_LINE))
    narrowable = bool(_by_gift(measured, [UNDECIDED])) and not result.repeated
    return Contents(
        title="what is it worth?",
        context=say("context", result),
        findings=findings,
        verdict="unfair" if flagged else None,
        advice=say("advice", result, flagged, narrowable),
        sections=sections,
        method="\n\n".join(method),
        caveats=[say("caveat")],
        tables=tables,
        summary={"agent": result.agent, "games": result.games, "margin": result.margin},
    )


def _rounds(gifts: Sequence[Worth]) -> list[int]:
    return sorted({each.round for each in gifts})


def _in_round(gifts: Sequence[Worth], number: int) -> list[Worth]:
    return [each for each in gifts if each.round == number]


def _first_round(gifts: Sequence[Worth]) -> list[Worth]:
    return _in_round(gifts, gifts[0].round)


def _by_gift(gifts: Sequence[Worth], verdicts: Collection[str]) -> list[list[Worth]]:
    """For each gift and verdict, the rounds in which it has that one. The furthest out lead."""
    found = [each for each in gifts if each.verdict in verdicts]
    groups: dict[tuple[str, str | None], list[Worth]] = {}
    for each in sorted(found, key=lambda each: -abs(each.standing.edge.value)):
        groups.setdefault((each.gift, each.verdict), []).append(each)
    return list(groups.values())


def _answer(result: Valuation, gifts: Sequence[Worth]) -> list[str]:
    if not gifts:
        return []
    first = _first_round(gifts)
    top = say("highest" if len(first) > 1 else "worth", result, first[0])
    if flagged := _by_gift(gifts, OUT_OF_LINE):
        worst, *others = flagged
        said = [say("out_of_line", result, worst)]
        if others:
            said.append(say("also_out_of_line", others[:_NAMED], len(others[_NAMED:])))
        if first[0].gift != worst[0].gift:
            said.append(top)
    else:
        verdicts = [each.verdict for each in gifts if each.verdict]
        said = [top, say("none_out_of_line", result, verdicts)] if verdicts else [top]
    if disputed := [own[0].gift for own in _by_gift(gifts, [DISPUTED])]:
        said.append(say("some_disputed", disputed[:_NAMED], len(disputed[_NAMED:])))
    return said


def _misplayed(result: Valuation) -> list[tuple[str, int, Estimate]]:
    """The name, round and worth of each such gift or sum, the worst first."""
    found = [(it.gift, it.round, it.effect.misplay) for it in result.gifts]
    found += [
        (f"{it.money:,} {result.currency}", it.round, it.effect.misplay) for it in result.sums
    ]
    losses = [(name, number, worth) for name, number, worth in found if worth]
    return sorted(losses, key=lambda loss: loss[-1].value)


def _on_misplay(result: Valuation) -> list[str]:
    if not (losses := _misplayed(result)):
        return []
    worst, *others = dict.fromkeys(name for name, _, _ in losses)
    said = [say("misplayed", result, worst, *losses[0][1:])]
    if others:
        said.append(say("also_misplayed", others[:_NAMED], len(others[_NAMED:])))
    return said


def _errors(result: Valuation) -> Section:
    names, rounds, worths = zip(*_misplayed(result), strict=True)
    points = [wording.number(each, "+.1f") for each in worths]
    table = {"Gift": names, "Round": rounds, "Points": points}
    title = f"What {wording.agent(result.agent)} misplays"
    return Section(title, table=table, note=say("about_misplay", result))


def _ranking(result: Valuation) -> Section:
    first = _first_round(result.measured)
    kinds = {each.kind: [it for it in first if it.kind == each.kind] for each in first}
    shortened = [kind for kind, own in kinds.items() if len(own) > _SMALL_KIND and len(kinds) > 1]
    left_out = {each.gift for kind in shortened for each in kinds[kind][_ENDS:-_ENDS]}
    shown = [each for each in first if each.gift not in left_out]
    notes = _starred(result, shown)
    if shortened:
        notes.append(say("only_the_ends", shortened))
    rows = _rows(shown)
    plots = [_points("worth", rows)]
    if result.players > 1:
        plots.append(Dots("win", rows, "win", _WINS, rows="gift", per_100=True, line=0))
    title = f"What each gift is worth in round {first[0].round}"
    return Section(title, plots=plots, table=_table(result, shown), note=" ".join(notes))


def _kind(result: Valuation, gifts: Sequence[Worth], headline: str) -> Section:
    kind = gifts[0].kind
    first = _first_round(gifts)
    said = [
        *(say("out_of_line", result, own) for own in _by_gift(gifts, OUT_OF_LINE)),
        *(say("depends_on_price", result, own) for own in _by_gift(gifts, [DEPENDS_ON_PRICE])),
        *map(_on_members, _in_doubt(gifts)),
    ]
    if rated := [each for each in first if each.verdict != MISPLAYED]:
        said.append(say("ends", rated) if len(rated) > 1 else say("worth", result, rated[0]))
    said += _on_surplus(result, first)
    rows = _rows(gifts)
    several_rounds = len(first) < len(gifts)
    plots: list[Plot] = []
    if len(first) > _SMALL_KIND:
        deck = f"{first[0].gift.partition(' ')[0]} "  # the title says it already
        names = [each.gift.removeprefix(deck) for each in first]
        plots.append(_points(kind, _rows(first).assign(gift=names)))
    elif several_rounds:
        by_round = (rows, "points", _POINTS, "round", "Round", "gift")
        plots.append(Lines(f"{kind} by round", *by_round, line=0))
    table = {"Gift": list(rows["gift"]), "Round": list(rows["round"])} | _table(result, gifts)
    note = ""
    if rows["price"].notna().any():
        plots += _against_price(result, rows)
        table["Price paid"] = wording.column(rows, "price", form=_money_form(result))
        table["Worth less price"] = [_surplus(result, each.surplus) for each in gifts]
        unmatched = any(math.isinf(each.money.value) for each in gifts)
        note = say("about_prices", result, unmatched, rows["price"].isna().any(), several_rounds)
    table["Could take it"] = [wording.percent(each.effect.taken) for each in gifts]
    if rows["verdict"].notna().any():
        table["Among its kind"] = [each.verdict or "" for each in gifts]
    figures = Section("All the figures", table=table, note=" ".join(_starred(result, gifts)))
    text = [each for each in said if each not in headline]
    return Section(wording.capital(kind), text, plots, note=note, folded=[figures])


def _in_doubt(gifts: Sequence[Worth]) -> list[Worth]:
    """Those whose verdict the members decide, each in the round where it stands out most."""
    found = [each for each in gifts if each.verdict == DISPUTED or each.standing.is_withheld]
    return [own[0] for own in _by_gift(found, [DISPUTED, UNDECIDED])]


def _on_members(gift: Worth) -> str:
    return say("disputed" if gift.verdict == DISPUTED else "not_shown_to_agree", gift)


def _on_surplus(result: Valuation, gifts: Sequence[Worth]) -> list[str]:
    """Of one round: worth less price, and what may explain it where it is beyond the margin."""
    if not (sold := [each for each in gifts if math.isfinite(each.surplus.value)]):
        return []
    said = [say("surpluses", result, sold)]
    if cheap := [it.gift for it in sold if it.surplus.low > result.margin * it.price.value]:
        said.append(say("far_above_price", cheap))
    if dear := [it.gift for it in sold if it.surplus.high < -result.margin * it.price.value]:
        said.append(say("far_below_price", result, dear))
    return [" ".join(said)]


def _against_price(result: Valuation, rows: pd.DataFrame) -> list[Plot]:
    values = {"Worth": "money", "Price paid": "price"}
    if rows["round"].nunique() == 1:
        name = f"{rows['kind'][0]} against price"
        return [Dots(name, rows, values, result.currency.title(), rows="gift")]
    labels = {gift: wording.capital(f"{gift}, in {result.currency}") for gift in rows["gift"]}
    return [
        Lines(f"{gift} against price", rows[rows["gift"] == gift], values, label, "round", "Round")
        for gift, label in labels.items()
    ]


def _exchange(result: Valuation) -> Section:
    sums = [each for each in result.sums if each.effect.games]
    rounds = sorted({each.round for each in sums})
    said = []
    for number in sorted({rounds[0], rounds[-1]}):
        amounts = [f"{each.money:,}" for each in sums if each.round == number]
        gains = [wording.number(each.effect.points, ".1f") for each in sums if each.round == number]
        said.append(say("sums", result, number, amounts, gains))
    checks = (each for each in result.measured if each.kind == MONEY and not each.effect.misplay)
    if check := next(checks, None):
        said.append(say("check", result, check))
    drawn = {rounds[0], rounds[len(rounds) // 2], rounds[-1]}
    rows = pd.DataFrame(
        it.row() | {"when": f"Round {it.round}"} for it in sums if it.round in drawn
    )
    along = result.currency.title()
    plot = Lines("exchange", rows, "points", _POINTS, "money", along, "when", line=0)
    return Section(f"What {result.currency} are worth", said, [plot])


def _members(measured: Sequence[Worth]) -> Section:
    first = _first_round(measured)
    ticks = [[own.value for own in each.effect.members] for each in first]
    plot = _points("members", _rows(first).assign(points_members=ticks))
    by_member = Section("By member", plots=[plot], note=say("by_member"))
    return Section("The panel", note=say("panel"), folded=[by_member])


def _rows(gifts: Sequence[Worth]) -> pd.DataFrame:
    return pd.DataFrame(each.row() for each in gifts)


def _points(name: str, rows: pd.DataFrame) -> Dots:
    return Dots(name, rows, "points", _POINTS, rows="gift", line=0)


def _table(result: Valuation, gifts: Sequence[Worth]) -> dict[str, Sequence[object]]:
    table: dict[str, Sequence[object]] = {
        "Gift": [each.gift + f" ({MISPLAYED})" * (each.verdict == MISPLAYED) for each in gifts],
        "Points": [wording.number(each.effect.points, "+.1f") for each in gifts],
    }
    if result.players > 1:
        table["Wins gained in 100"] = [wording.per_100(each.effect.win, "+.0f") for each in gifts]
    if result.currency:
        table[result.currency.title()] = [_money(result, each.money) for each in gifts]
    return table


def _starred(result: Valuation, gifts: Sequence[Worth]) -> list[str]:
    starred = any(result.largest_sum < each.money.value < math.inf for each in gifts)
    return [say("star", result)] if starred else []
