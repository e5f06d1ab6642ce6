"""The report on a rule change."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from experiments.questions.compare import changed_page
from experiments.questions.compare.result import (
    SIDES,
    AtCount,
    Average,
    Comparison,
    Contrast,
    LevelChange,
)
from experiments.questions.shared import shares, verdicts
from experiments.questions.shared.commands import command
from experiments.report import column_words, wording
from experiments.report.contents import Contents, Picture, Section
from experiments.report.pages import board
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.engine.chance import MAX_SEED

say = Sentences(__package__, verdicts=verdicts)
_NAMED = 3  # levels or averages in one sentence


def contents(found: Comparison, rules: object = None) -> Contents:
    """`rules` is any file that the changed rules came from."""
    contrasts = [each.contrast for each in found.counts]
    counts = sorted(found.counts, key=lambda each: worst_first(each.contrast))
    worst = counts[0].contrast
    summary = {
        "agent": worst.agent,
        "by": worst.after.by,
        "tolerance": worst.after.tolerance,
        "changes": {key: it for each in found.counts for key, it in each.changes.items()}
        | found.house_rules,
    }
    method = [say("method"), say("spread_method")]
    if shares.has_members(worst.after):
        method.append(shares.MEMBERS_METHOD)
    if len(counts) == 1:
        wins = replace(section(worst, "Before and after"), text=_details(worst))
        sections = [*_changed_things(counts[0]), wins, *_play(counts[0])]
        findings = [_answer(counts[0]), *(text for each in sections for text in each.text)]
    else:
        sections = [_overview(contrasts), *map(_at_one_count, counts)]
        things = " ".join(changed_page.on_components(counts[0].components))
        leading = [say("with_count", worst, things)] if things else []
        answer = " ".join([*leading, overall_headline(contrasts)])
        findings = [answer, *(it for each in sections for it in each.text)]
        method.append(say("counts_method"))
        summary["player_counts"] = [each.players for each in contrasts]
    return Contents(
        "what does the change do?",
        findings,
        [say("cause"), *unlearnt([found.agent])],
        found.tables(),
        sections,
        "\n\n".join(method),
        summary,
        verdict=worst.after.verdict,
        advice=settling(worst.after, counts[0].after, rules, found.agent, found.seed),
        context=_context(found),
        boards=_boards(counts[0], found.seed),
    )


def worst_first(contrast: Contrast) -> tuple[int, bool, int, float]:
    """A sort key, by the verdict after the change."""
    verdict = ("unfair", "undecided", "fair").index(str(contrast.after.verdict))
    severity = verdicts.severity(contrast.after)[0]
    return verdict, contrast.evens >= 0, severity, -contrast.spread.after.value


def headline(contrast: Contrast) -> str:
    """What the change does to the shares, and the verdict on the changed rules."""
    moved = [each for each in _largest_first(contrast.levels) if each.share.clear]
    bound = max(each.share.bound for each in contrast.levels)
    if contrast.identical:
        said = [say("identical", contrast)]
    elif contrast.evens:
        said = [say("more_even" if contrast.evens > 0 else "less_even", contrast)]
    elif moved:
        said = [say("shifts", contrast)]
    elif bound <= contrast.after.tolerance:
        said = [say("negligible", contrast, bound)]
    else:
        said = [say("unclear", contrast, bound)]
    if moved:
        mirrored = contrast.after.by == "seat" and contrast.players == 2
        said.append(say("moves", contrast, moved[: 1 if mirrored else _NAMED]))
    return " ".join([*said, say("either_way" if _judged_alike(contrast) else "after", contrast)])


def overall_headline(contrasts: Sequence[Contrast]) -> str:
    """`headline`, for several numbers of players."""
    groups = {
        "less_even_with": [each for each in contrasts if each.evens < 0],
        "more_even_with": [each for each in contrasts if each.evens > 0],
        "unclear_with": [each for each in contrasts if not (each.evens or each.identical)],
        "identical_with": [each for each in contrasts if each.identical],
    }
    said = [say(macro, among) for macro, among in groups.items() if among]
    return " ".join([*said, say("after_with", min(contrasts, key=worst_first))])


def settling(split: Split, game: Game, rules: object, agent: AgentSpec, seed: int) -> str:
    """How to settle the verdict on `game`, if it is undecided."""
    if split.verdict != "undecided":
        return ""
    again = functools.partial(
        command,
        "balance",
        game,
        rules,
        agent=agent.label,
        tolerance=f"{100 * split.tolerance:g}",
        seed=(seed + 1) % (MAX_SEED + 1),
    )
    return verdicts.what_would_settle(split, again)


def unlearnt(agents: Sequence[AgentSpec]) -> list[str]:
    """A caveat, if any of them is a panel that is never trained."""
    return [say("unlearnt")] if any(it.has_members and not it.learns for it in agents) else []


def section(contrast: Contrast, title: str) -> Section:
    """The charts and the table of its win shares."""
    split = contrast.before
    many = len(contrast.levels) > shares.MANY_LEVELS
    levels = _largest_first(contrast.levels) if many else contrast.levels
    names = [shares.label(split, each.level) for each in levels]
    rows = pd.DataFrame(_charted(contrast, each) for each in levels).assign(name=names)
    sides = {side.capitalize(): side for side in SIDES}
    both = Dots("shares", rows, sides, "Win share", percent=True, line=split.even, corrected=True)
    label = "Change (games in 100)"
    plots = [
        replace(both, band=split.tolerance),
        Dots("change", rows, "change", label, per_100=True, line=0, corrected=True),
    ]
    table = {wording.capital(split.noun): [*names, "Spread"]}
    spreads = (contrast.spread.before, contrast.spread.after)
    for (heading, side), spread in zip(sides.items(), spreads, strict=True):
        cells = wording.column(rows, f"{side}_corrected", wording.share)
        table[heading] = [*cells, wording.per_100(spread, ".1f")]
    changes = [*(each.share for each in levels), contrast.spread]
    table[label] = [wording.per_100(each.corrected) for each in changes]
    members = ([it.change for it in each.members] for each in levels)
    folded = shares.by_member(dict(zip(names, members, strict=True)), change=True)
    if many:
        folded = [Section(f"Every {split.noun}", table=table), *folded]
        table = {}
    note = f"{shares.reading(split)} {say('spread_note', contrast)}"
    return Section(title, [], plots, table, note, folded=folded)


def spreads_table(contrasts: Sequence[Contrast]) -> dict[str, Sequence[object]]:
    """A row for each number of players, and factor."""
    names = [str(each.players) for each in contrasts]
    if len({each.noun for each in contrasts}) > 1:
        names = [f"{each.players}, {each.noun}s" for each in contrasts]
    before = [f"{100 * it.spread.before.value:.1f} ({it.before.verdict})" for it in contrasts]
    after = [f"{100 * it.spread.after.value:.1f} ({it.after.verdict})" for it in contrasts]
    changes = [wording.per_100(each.spread.corrected) for each in contrasts]
    return {"Players": names, "Spread before": before, "Spread after": after, "Change": changes}


def _largest_first(levels: Sequence[LevelChange]) -> list[LevelChange]:
    return sorted(levels, key=lambda each: -round(abs(each.share.change.value), 9))


def _charted(contrast: Contrast, level: LevelChange) -> dict[str, object]:
    return {
        **level.share.columns(),
        **level.share.corrected.bounds("corrected"),
        **contrast.before.tallies[level.level].corrected.columns("before_corrected"),
        **contrast.after.tallies[level.level].corrected.columns("after_corrected"),
        "before_members": [each.before.value for each in level.members],
        "after_members": [each.after.value for each in level.members],
        "change_members": [each.change.value for each in level.members],
    }


def _judged_alike(contrast: Contrast) -> bool:
    return verdicts.judged(contrast.before) == verdicts.judged(contrast.after)


def _details(contrast: Contrast) -> list[str]:
    said = [] if _judged_alike(contrast) else [say("before", contrast)]
    return list(filter(None, [*said, contrast.after.note]))


def _context(found: Comparison) -> str:
    first = found.counts[0]
    contrasts = [each.contrast for each in found.counts]
    if found.house_rules:
        said = [say("change", wording.house_rules(found.house_rules))]
    elif any(each.changes != first.changes for each in found.counts):
        said = [say("change_with", each) for each in found.counts if each.changes]
    elif first.changes:
        said = [say("change", wording.settings(first.changes, first.before.parameters))]
    else:
        said = [say("no_change")]
    played = say("played_at_counts", contrasts) if contrasts[1:] else say("played", contrasts[0])
    return " ".join([*said, played])


def _overview(contrasts: Sequence[Contrast]) -> Section:
    rows = pd.DataFrame(
        it.spread_row() | {"name": wording.players([it.players])} for it in contrasts
    )
    label = "Change in spread (games in 100)"
    plot = Dots("change", rows, "change", label, per_100=True, line=0, corrected=True)
    note = say("counts_note", contrasts[0])
    return Section("By number of players", [], [plot], spreads_table(contrasts), note)


def _at_one_count(count: AtCount) -> Section:
    title = wording.players([count.contrast.players])
    alone = section(count.contrast, title)
    text = [say("with_count", count.contrast, _answer(count))]
    folded = [*_changed_things(count), *alone.folded, *_play(count)]
    return replace(alone, text=text, folded=folded).prefixed(f"{title}, ")


def _boards(count: AtCount, seed: int) -> list[Picture] | None:
    """Both, where the change shows."""
    before = board(count.before, seed, say("board_before"))
    after = board(count.after, seed, say("board_after"))
    differ = [each.svg for each in before] != [each.svg for each in after]
    return before + after if differ else None


def _changed_things(count: AtCount) -> list[Section]:
    """One, or none if the change is about no component."""
    return [changed_page.components_section(count.components)] if count.components else []


def _answer(count: AtCount) -> str:
    """It is all that a terminal shows. What was changed leads."""
    said = changed_page.on_components(count.components)
    return " ".join([*said, headline(count.contrast), *changed_page.on_parts(count.averages)])


def _play(count: AtCount) -> list[Section]:
    return [*changed_page.parts_sections(count.averages), _average_player(count)]


def _average_player(count: AtCount) -> Section:
    averages = [each for each in count.averages if not changed_page.is_part(each)]
    clear = sorted((each for each in averages if each.clear), key=_relative_change, reverse=True)
    folded = [Section("Every figure", table=_averages_table(count.after, averages))]
    if not clear:
        return Section("How play changes", [say("averages_unclear")], folded=folded)
    phrases = column_words.phrases(count.after)
    text = [say("averages", [_does(each, phrases[each.name]) for each in clear[:_NAMED]])]
    return Section(
        "How play changes", text, table=_averages_table(count.after, clear), folded=folded
    )


def _relative_change(average: Average) -> float:
    """Against its own size, so that florins do not outweigh points."""
    mean = average.mean
    return abs(mean.change.value) / max(abs(mean.before.value), abs(mean.after.value))


def _does(average: Average, phrase: str) -> str:
    figures = average.mean.before.value, average.mean.after.value
    if column_words.VALUE in phrase:
        old, new = wording.apart(*figures)
        return say("average", phrase.replace(column_words.VALUE, new), old)
    old, new = wording.apart(*(100 * each for each in figures))
    return say("average", f"{phrase} in {new}% of games", f"{old}%")


def _averages_table(game: Game, averages: Sequence[Average]) -> dict[str, list[str]]:
    headings = column_words.headings(game)
    return {
        "An average player": [headings[each.name] for each in averages],
        "Before": [wording.fixed(each.mean.before.value, ",.2f") for each in averages],
        "After": [wording.fixed(each.mean.after.value, ",.2f") for each in averages],
        "Change": [wording.change(each.mean.change) for each in averages],
    }
