"""The report on a balance study, and the one over studies at several numbers of players."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from experiments.questions.balance import advice, answer, play_page, result, search_page
from experiments.questions.balance.answer import say
from experiments.questions.balance.result import Play, SelfPlay, Study
from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim.engine.canvas import Canvas


def contents(study: Study, plays: Mapping[str, Play], traffic: Canvas | None = None) -> Contents:
    """`plays` are by agent, and none for one player. `traffic` is that of the strongest."""
    lead = study.lead
    first, *others = lead.in_order
    sections = [_wins(lead, first, _remarks(study, first))]
    if study.game.players == 1:
        sections += [_wins(lead, split, []) for split in others]
        title = "scores for one player"
        method = [say("solo_method")]
        caveats = []
    else:
        play = plays[lead.agent]
        sections += [
            *play_page.why(study, plays),
            *_other_factors(study, others),
            play_page.what_wins(study, play),
            play_page.what_gets_used(lead.agent, play.components, traffic),
            play_page.tension(play),
        ]
        title = "is it fair?"
        method = [say("method"), say("verdict_method", lead.seats.confidence)]
        caveats = [say("caused_by_seat_or_deal" if lead.factors else "caused_by_seat")]
    sections += [*search_page.sections(study), *_weaker_agents(study)]
    return Contents(
        title,
        [answer.headline(study), *(text for section in sections for text in section.text)],
        caveats,
        result.share_tables(study) | result.play_tables(plays) | result.check_tables(study),
        sections,
        _with_members(method, [study]),
        result.summary(study),
        verdict=lead.verdict,
        advice=_next_step(study),
        context=_context(study),
    )


def by_players(studies: Mapping[str, Study], report: str | None) -> Contents:
    """`studies` are by their folders, and `report` is each one's page."""
    folders = sorted(studies, key=lambda folder: _severity(studies[folder]))
    ranked = [studies[folder] for folder in folders]
    sections = [_count(studies[folder], folder, report) for folder in folders]
    if contested := [study for study in studies.values() if study.game.players > 1]:
        sections.insert(0, _every_count(contested))
    verdict = result.overall_verdict(ranked)
    agents = dict.fromkeys(wording.agent(study.lead.agent) for study in ranked)
    checks = [
        {"players": study.game.players, **found}
        for study in studies.values()
        if (found := result.check_summary(study))
    ]
    return Contents(
        "is it fair at each player count?",
        [answer.headline_by_players(ranked), *(text for each in sections for text in each.text)],
        [wording.AGENTS_CAVEAT],
        result.tables_by_players(list(studies.values())),
        sections,
        _with_members([say("method_by_players")], contested),
        {"verdict": verdict, "search": checks},
        verdict=verdict,
        advice=_next_step(ranked[0]),
        context=say("context_by_players", [study.game.players for study in ranked], agents),
    )


def _next_step(study: Study) -> str:
    """On the first factor that is not fair."""
    splits = study.lead.in_order
    return advice.next_step(study, next((it for it in splits if it.verdict != "fair"), splits[0]))


def _context(study: Study) -> str:
    return say("context", study.lead.games, study.game.players, study.lead.agent)


def _with_members(method: list[str], studies: Sequence[Study]) -> str:
    has_members = shares.has_members(*(study.lead.seats for study in studies))
    return "\n\n".join([*method, shares.MEMBERS_METHOD] if has_members else method)


def _remarks(study: Study, split: Split) -> list[str]:
    """What the members and the weaker agents say on one of the strongest agent's verdicts."""
    return [*answer.on_members(split), *answer.second_opinions(study, split.by)]


def _wins(games: SelfPlay, split: Split, text: list[str]) -> Section:
    """The chart and table of a verdict. `text` is what it says before the game's own caution."""
    title = f"Wins by {split.noun}"
    text = [*text, split.note] if split.note else text
    if not split.tallies:
        return Section(title, text, badge=split.verdict or "")
    rows = shares.rows(split)
    many = len(split.tallies) > shares.MANY_LEVELS
    if many:
        rows = rows.sort_values("win" if split.verdict else "score", ascending=False)
    names = {wording.capital(split.noun): list(rows["name"])}
    points = {"Mean score": wording.column(rows, "score")}
    scores = Dots(f"score by {split.by}, {games.agent}", rows, "score", "Mean score")
    if split.verdict is None:  # one player
        return Section(f"Score by {split.noun}", text, [scores], names | points)
    table = names | {"Win share": wording.column(rows, "win_corrected", wording.share)} | points
    plot = Dots(f"win by {split.by}, {games.agent}", rows, "win", "Win share", percent=True)
    plot = replace(plot, line=split.even, band=split.tolerance, corrected=True)
    order = verdicts.furthest_first(split) if many else split.tallies
    folded = shares.by_member(
        {shares.label(split, each): split.tallies[each].members for each in order}
    )
    if split.by == "seat":
        folded.append(Section("Scores by seat", plots=[scores]))
    if many:
        folded.insert(0, Section(f"Every {split.noun}", table=table))
    note = shares.reading(split)
    return Section(title, text, [plot], {} if many else table, note, split.verdict, folded=folded)


def _judged(games: SelfPlay, split: Split, remarks: list[str]) -> Section:
    return _wins(games, split, [verdicts.judged(split), *remarks] if split.verdict else remarks)


def _other_factors(study: Study, splits: list[Split]) -> list[Section]:
    """An unfair one is charted, and the others' charts are folded away."""
    charted = []
    text = []
    folded = []
    for split in splits:
        if split.verdict == "unfair":
            charted.append(replace(_judged(study.lead, split, _remarks(study, split)), note=""))
            continue
        step = advice.to_settle(study, split) if split.verdict == "undecided" else ""
        said = [verdicts.judged(split), *answer.second_opinions(study, split.by), step, split.note]
        text.append(" ".join(filter(None, said)))
        folded.append(replace(_wins(study.lead, split, []), text=()))
    return [*charted, Section("What else was checked", text, folded=folded)] if folded else charted


def _weaker_agents(study: Study) -> list[Section]:
    """Their results, folded away. None if there is only one agent."""
    folded = [
        replace(
            _judged(other, split, answer.on_members(split)),
            title=f"{wording.subject(other.agent)}, by {split.noun}",
        )
        for other in study.others
        for split in other.in_order
    ]
    text = [answer.check(other) for other in study.others]
    text += [answer.on_match(match, study.game.players) for match in study.matches]
    title = "A second opinion" if len(study.others) == 1 else "Other opinions"
    return [Section(title, text, folded=folded)] if study.others else []


def _severity(study: Study) -> tuple[bool, tuple[int, float], bool, bool]:
    worst = study.lead.in_order[0]
    is_solo = study.game.players == 1
    return is_solo, verdicts.severity(worst), worst.verdict == "fair", study.lead.verdict == "fair"


def _every_count(studies: list[Study]) -> Section:
    nouns = {by: split.noun for study in studies for by, split in study.lead.splits.items()}
    nouns = dict(sorted(nouns.items(), key=lambda item: item[0] != studies[0].lead.asked))
    table = {"": [f"{wording.capital(noun)}s" for noun in nouns.values()]}
    rows = []
    for study in studies:
        count = f"{study.game.players} players"
        table[count] = [(it and it.verdict) or "" for it in map(study.lead.splits.get, nouns)]
        split = study.lead.in_order[0]
        level = verdicts.worst(split)
        gap = Estimate(*(each - split.even for each in split.tallies[level].corrected))
        rows.append({"name": f"{count}: {verdicts.named(split, level)}", **gap.columns("gap")})
    plot = Dots("worst", pd.DataFrame(rows), "gap", "Games in 100 from even", per_100=True, line=0)
    plots = [replace(plot, band=studies[0].lead.seats.tolerance)]
    return Section("Each player count", plots=plots, table=table, note=say("worst_of_each_count"))


def _count(study: Study, folder: str, report: str | None) -> Section:
    lead = study.lead
    players = study.game.players
    first, *others = lead.in_order
    headline = answer.headline(study)
    said = say("with_players", players, headline) if players > 1 else headline
    shown = _wins(lead, first, [said, *answer.second_opinions(study, first.by)])
    more = [_judged(lead, split, _remarks(study, split)) for split in others]
    return replace(
        shown,
        title=wording.counted(players, "player"),
        badge=lead.verdict or "",
        note=_context(study),
        links={f"{folder}/{report}": "The full report"} if report else {},
        folded=[*shown.folded, *more, *search_page.sections(study), *_weaker_agents(study)],
    ).prefixed(f"{folder}, ")
