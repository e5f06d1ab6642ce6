"""The charts and tables of one agent's win shares."""

from dataclasses import replace

from experiments.questions.balance.page import findings
from experiments.questions.balance.page.study import Level, Study
from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Section
from experiments.report.plots import Dots
from experiments.stats.verdicts import Split


def section(level: Level, split: Split, text: list[str]) -> Section:
    """`text` is what it says beside the game's own caution."""
    noun = wording.capital(split.noun)
    text = [*text, *filter(None, [split.note])]
    if not split.tallies:
        return Section(f"Wins by {split.noun}", text, badge=split.verdict or "")
    rows = shares.rows(split)
    many = len(split.tallies) > shares.MANY_LEVELS
    if many:
        rows = rows.sort_values("win" if split.verdict else "score", ascending=False)
    table = {noun: list(rows["name"]), "Mean score": wording.column(rows, "score")}
    scores = Dots(f"score by {split.by}, {level.agent}", rows, "score", "Mean score")
    if split.verdict is None:  # one player
        return Section(f"Score by {split.noun}", text, [scores], table)
    wins = wording.column(rows, "win_corrected", wording.share)
    table = {noun: table[noun], "Win share": wins} | table
    plot = Dots(f"win by {split.by}, {level.agent}", rows, "win", "Win share", percent=True)
    plot = replace(plot, line=split.even, band=split.tolerance, corrected=True)
    order = verdicts.furthest_first(split) if many else split.tallies
    folded = shares.by_member(
        {shares.label(split, each): split.tallies[each].members for each in order}
    )
    if split.by == "seat":
        folded.append(Section("Scores by seat", plots=[scores]))
    if many:
        folded.insert(0, Section(f"Every {split.noun}", table=table))
    title = f"Wins by {split.noun}"
    note = shares.reading(split)
    return Section(title, text, [plot], {} if many else table, note, split.verdict, folded=folded)


def told(level: Level, split: Split) -> Section:
    """With its verdict in words."""
    text = [verdicts.judged(split), *findings.on_members(split)] if split.verdict else []
    return section(level, split, text)


def second_opinion(study: Study) -> list[Section]:
    """The weaker agents' results, folded away. None if there is only one agent."""
    others = study.levels[1:]
    folded = [
        replace(told(level, split), title=f"{wording.subject(level.agent)}, by {split.noun}")
        for level in others
        for split in findings.worst_first(level)
    ]
    played = [
        f"{wording.agent(each.agent)} played {wording.counted(each.games, 'game')}"
        for each in others
    ]
    text = [f"As a check, {wording.joined(played)} under the same rules."] if others else []
    if others and study.game.players > 1 and not findings.second_opinions(study):
        text[0] += " Nothing in them contradicts the answer above."
    text += [findings.match(study, each) for each in study.matches]
    title = "A second opinion" if len(others) == 1 else "Other opinions"
    return [Section(title, text, folded=folded)] if others else []
