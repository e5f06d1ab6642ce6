"""The report of `sweep` and `tune`."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from experiments.questions.compare.counts_page import spreads_table
from experiments.questions.compare.page import SPREAD, Contrast
from experiments.questions.shared import shares
from experiments.questions.tune.page import answer, effects, settings
from experiments.questions.tune.page.found import RULES_FILE, Found
from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables

_METHOD = (
    "Every setting plays the same deals, with one agent in every seat. The fairest has the "
    "smallest spread; with several numbers of players or factors, the smallest mean square of "
    "their spreads. The winner has the fewest changes of those that are not clearly worse than "
    "that.\n\nPicking the best of many flatters it, so it is then compared with the starting rules "
    "on deals of another seed, and only that comparison gives the verdict. Its verdicts hold "
    f"together, by a Bonferroni correction. {SPREAD}"
)
_CAVEAT = f"Only the rules differ between runs. {wording.AGENTS_CAVEAT}"


def contents(found: Found, caveats: Sequence[str]) -> Contents:
    picture, figures = _confirmation(found)
    sections = [
        picture,
        settings.section(found),
        *effects.sections(found),
        *_other_counts(found),
        figures,
        *_rules(found),
    ]
    said = [answer.headline(found), *(text for each in sections for text in each.text)]
    first = found.confirmed[0]
    factors = list(found.nouns)
    verdict = answer.verdict(found)
    summary: dict[str, Any] = {
        "agent": first.agent,
        "by": factors if len(factors) > 1 else factors[0],
        "player_counts": found.counts,
        "tolerance": first.splits[0].tolerance,
        "best": found.ranking[found.winner],
        "changes": found.changes,
        "best_rules": found.rules,
        "out_of_play": found.out_of_play,
        "verdict": verdict,
        "fresh_seed": found.fresh_seed,
    }
    context = (
        f"{wording.counted(len(found.ranking), 'setting')} with {wording.players(found.counts)}, "
        f"played by {wording.agent(first.agent)}. The winner is confirmed on "
        f"{wording.counted(first.games, 'fresh deal')}."
    )
    return Contents(
        "which setting is best?",
        said,
        [_CAVEAT, *caveats],
        _tables(found),
        sections,
        _METHOD + f"\n\n{shares.MEMBERS_METHOD}" * shares.has_members(*first.splits),
        summary,
        verdict,
        advice=answer.advice(found),
        context=context,
    )


def _tables(found: Found) -> Tables:
    def named(each: Contrast) -> dict[str, str]:
        return {"agent": each.agent, "by": each.splits[0].by}

    def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
        both = zip(tables, found.confirmed, strict=True)
        return pd.concat([table.assign(**named(each)) for table, each in both], ignore_index=True)

    confirmation = pd.DataFrame(named(each) | each.spread for each in found.confirmed)
    checks = [named(each) | each.spread for each in found.checked]
    return found.tables | {
        "confirmation": confirmation,
        "confirmed_shares": joined(each.shares for each in found.confirmed),
        "members": joined(each.members for each in found.confirmed),
        "other_counts": pd.DataFrame(checks, columns=confirmation.columns),
    }


def _confirmation(found: Found) -> tuple[Section, Section]:
    """The charts of the worst case; and its table, with all the other cases."""
    first, *rest = answer.worst_first(found.leading)
    rest += [each for each in found.confirmed if each.agent != first.agent]
    shown = _in_full(found, first)
    case = f": {shown.title.lower()}" * (len(found.leading) > 1)
    title = "The winner against the starting rules" if found.changes else "The starting rules"
    notes = dict.fromkeys(each.splits[0].note for each in found.leading if each.splits[0].note)
    text = [answer.on_fresh_deals(found, each) for each in rest]
    folded = [*shown.folded, *(_in_full(found, each) for each in rest)]
    return (
        Section(title + case, list(notes), shown.plots, note=shown.note),
        Section(f"The confirmation{case}", text, table=shown.table, folded=folded),
    )


def _in_full(found: Found, contrast: Contrast) -> Section:
    case = found.case(contrast.players, contrast.splits[0].by)
    title = case + f", {contrast.agent}" * (contrast.agent != found.confirmed[0].agent)
    prefix = f"{contrast.agent}, " + f"{case.lower()}, " * (len(found.leading) > 1)
    return contrast.section(title, prefix)


def _other_counts(found: Found) -> list[Section]:
    if not found.checked:
        return []
    moves = {
        count: {each.evens() for each in found.checked if each.players == count}
        for count in {each.players for each in found.checked}
    }
    better = [count for count, own in moves.items() if 1 in own and -1 not in own]
    calm = [count for count, own in moves.items() if own == {0}]
    text = [
        f"With {wording.players(among)}, the winner {does}."
        for among, does in (
            (better, "makes the shares more even"),
            (calm, "makes the shares neither clearly more nor less even"),
        )
        if among
    ]
    agents = wording.joined(dict.fromkeys(wording.agent(each.agent) for each in found.checked))
    note = (
        f"A short check, of {wording.counted(found.checked[0].games, 'game')} on each side, played "
        f"by {agents} with no further training. Spreads are in games in 100."
    )
    return [Section("With other numbers of players", text, [], spreads_table(found.checked), note)]


def _rules(found: Found) -> list[Section]:
    if not found.changes:
        return []
    table: dict[str, Sequence[object]] = {
        "Rule": list(found.changes),
        "From": [
            "" if found.start[key] is None else settings.cell(found.start[key])
            for key in found.changes
        ],
        "To": list(map(settings.cell, found.changes.values())),
    }
    note = f"`{RULES_FILE}`, beside this report, holds this and any changes that you began with."
    return [Section("What to change", table=table, note=note * found.saved)]
