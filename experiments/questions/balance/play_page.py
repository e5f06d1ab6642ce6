"""The sections on how the game is played: why, what wins, what gets used, and is it tense."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.questions.balance import advice
from experiments.questions.balance.answer import say
from experiments.questions.balance.measuring import to_explain
from experiments.questions.balance.result import (
    Breakdown,
    Contrast,
    Level,
    Play,
    Round,
    SelfPlay,
    Study,
)
from experiments.questions.shared import components, gaps_page, verdicts
from experiments.questions.shared.components import Usage
from experiments.report import column_words, wording
from experiments.report.contents import Picture, Section, table_of
from experiments.report.plots import Dots, Histogram, Lines, Plot
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.engine.canvas import Canvas
from meeple_sim.engine.contract import Statistic
from meeple_sim.engine.features import statistic_columns

_NAMED = 3  # facts or actions in a sentence
_LISTED = 6  # components of one kind, likewise
_FOLDS = 3  # beyond which all but the first go into one
_PLOTTED = 12  # actions
_FEWEST_IN_CELL = 5  # games, for a mean to be drawn
_FEWEST_IN_ROUND = 0.05  # likewise, as a share of all


class _Explained(NamedTuple):
    games: SelfPlay
    split: Split
    level: Level
    is_open: bool  # told on the page itself, and not folded away


def why(study: Study, plays: Mapping[str, Play]) -> list[Section]:
    """One, or none if there is nothing to explain."""
    said: list[str] = []
    plots = []
    folded = []
    for games, split, level, is_open in _explained(study):
        gaps = plays[games.agent].gaps.get((split.by, level), [])
        name = verdicts.named(split, level)
        if games is not study.lead:
            name = f"{name}, with {wording.agent(games.agent)},"
        who = "It" if split.by == "seat" else "That player"
        question = say("why_more" if split.side(level) > 0 else "why_less", name)
        text = [f"{question} {gaps_page.account(study.game, gaps, who, 'the others', _NAMED)}"]
        name = name.removesuffix(",")
        heading = wording.capital(name)
        plot = gaps_page.parts_plot(f"why {name}", gaps, f"{heading}: points, less the others'")
        if not said:
            plots = plot
            plot = []
        if is_open:
            said += text
            text = []
        table = gaps_page.largest(study.game, gaps, "This", "Others")
        folded.append(Section(f"{heading}: its largest gaps", text, plot, table))
    if len(folded) > _FOLDS:
        folded[1:] = [Section("The gaps of the others", folded=folded[1:])]
    if not folded:
        return []
    said.append(say("gaps_are_no_cause"))
    return [Section("Why?", said, plots, note=say("gaps_note"), folded=folded)]


def _explained(study: Study) -> Iterator[_Explained]:
    """The strongest agent's, and then any other's worst, if it is unfair and not yet explained.

    Each factor's worst level is open, and so is the first factor's greatest gainer.
    """
    lead = study.lead
    wanted = to_explain(lead.splits.values())
    for number, (by, levels) in enumerate(wanted.items()):
        split = lead.splits[by]
        gainers = [level for level in levels if number == 0 and split.side(level) > 0]
        for level in levels:
            yield _Explained(lead, split, level, level in (levels[0], *gainers[:1]))
    for other in study.others:
        for split in other.judged("unfair")[:1]:
            level = verdicts.worst(split)
            is_told = level in wanted.get(split.by, ())
            if not is_told or lead.splits[split.by].side(level) != split.side(level):
                yield _Explained(other, split, level, True)


def what_wins(study: Study, play: Play) -> Section:
    layout = study.game.layout
    actions = sorted(play.actions, key=lambda action: -abs(action.z))
    more = [each.name for each in actions if each.clear and each.gap.value > 0][:_NAMED]
    less = [each.name for each in actions if each.clear and each.gap.value < 0][:_NAMED]
    said = _winning_part(play.score_parts)
    said += [say("winners_choose_more", more)] if more else []
    said += [say("winners_choose_less", less)] if less else []
    said.append(say("only_correlation" if said else "no_clear_habit"))
    command = advice.to_ban(study, more[0]) if more and more[0] not in layout.refusals else None
    plots = [
        *_contrast_plot("score_parts", play.score_parts, "Winners' extra points"),
        *_contrast_plot("actions", actions[:_PLOTTED], "Winners' extra uses a game"),
    ]
    plain = [each.name for each in layout.statistics if not each.axes]
    figures = [each for each in play.statistics if each.name in plain]
    headings = column_words.headings(study.game)
    folded = [
        Section("Where the points come from", table=_contrasts(play.score_parts, "Score part")),
        Section("Actions that differ most", table=_contrasts(actions[:_PLOTTED], "Action")),
        Section("The game's own figures", table=_contrasts(figures, "A player", headings)),
        *(
            _detail(each, play, study.game)
            for each in layout.statistics
            if each.axes or each.levels or each.per
        ),
    ]
    filled = [each for each in folded if any(each.table.values())]
    return Section(
        "What wins?",
        [" ".join(said)],
        plots,
        note=say("ban_command", more[0], command) if command else say("ban_in_words"),
        folded=[Section("The figures behind this", folded=filled)],
    )


def _winning_part(parts: Sequence[Contrast]) -> list[str]:
    """That winners lead in a game's only part is no news."""
    best = max(parts, key=lambda part: part.gap.value) if len(parts) > 1 else None
    if best is None or best.gap.value <= 0:
        return []
    return [say("winners_part" if best.clear else "winners_unclear_part", best)]


def _contrast_plot(name: str, contrasts: Sequence[Contrast], label: str) -> list[Dots]:
    rows = table_of(Contrast, contrasts).sort_values("gap", ascending=False)
    rows["name"] = rows["name"].map(wording.spoken)
    return [Dots(name, rows, "gap", label, line=0)] if contrasts else []


def _contrasts(
    contrasts: Sequence[Contrast], heading: str, words: Mapping[str, str] | None = None
) -> dict[str, list[str]]:
    return {
        heading: [words[it.name] if words else wording.spoken(it.name) for it in contrasts],
        "Winners": [wording.fixed(each.winners, ",.2f") for each in contrasts],
        "The rest": [wording.fixed(each.rest, ",.2f") for each in contrasts],
        "Difference": [wording.number(each.gap, "+,.2f") for each in contrasts],
    }


def _detail(statistic: Statistic, play: Play, game: Game) -> Section:
    title = wording.capital(column_words.title(statistic))
    headings = column_words.headings(game)
    names = statistic_columns([statistic])
    if statistic.per:
        cells = [each for each in play.breakdowns if each.name == statistic.name]
        per = next(each for each in game.layout.statistics if each.name == statistic.per)
        return _breakdown(statistic, title, column_words.title(per), cells)
    if not statistic.levels:
        figures = [each for each in play.statistics if each.name in names]
        return Section(f"{title}, one by one", table=_contrasts(figures, "A player", headings))
    outcomes = [each for each in play.outcomes if each.name in names]
    table = {
        "A player": [headings[column_words.level_name(it.name, it.level)] for it in outcomes],
        "Share of players": [wording.share(each.share) for each in outcomes],
        "Their win share": [wording.share(each.win) for each in outcomes],
    }
    return Section(title, table=table)


def _breakdown(statistic: Statistic, title: str, per: str, cells: Sequence[Breakdown]) -> Section:
    table = {wording.capital(per): list(dict.fromkeys(each.level for each in cells))}
    for each in cells:
        table.setdefault(each.at, []).append(wording.number(each.mean, ",.0f"))
    plots = []
    drawn = [each for each in cells if each.games >= _FEWEST_IN_CELL]
    if drawn and all(each.at.isdecimal() for each in cells):  # such as rounds
        rows = table_of(Breakdown, drawn).astype({"at": int})
        label = f"Mean {title.lower()}"
        along = statistic.along.capitalize()
        plots = [Lines(statistic.name, rows, "mean", label, "at", along, by="level")]
    return Section(f"{title} by {per} and {statistic.along}", plots=plots, table=table)


def what_gets_used(agent: str, usage: Sequence[Usage], traffic: Canvas | None) -> Section:
    by_kind: dict[str, list[Usage]] = {}
    for each in usage:
        by_kind.setdefault(each.kind, []).append(each)
    said = []
    for flag in ("never", "always"):
        told = (_flagged(agent, flag, kind, own) for kind, own in by_kind.items())
        said.append(" ".join(filter(None, told)))
    said = list(filter(None, said))
    games = max((each.games for each in usage), default=0)
    note = say("usage_note", agent, games, components.RARELY, components.NEARLY_ALL)
    folded = [Section(f"Each {kind}", table=_usage(kind, own)) for kind, own in by_kind.items()]
    caption = say("traffic", agent)
    pictures = [Picture(traffic.to_svg(caption), caption)] if traffic else []
    note = note if said else f"{say('none_flagged')} {note}"
    return Section("What gets used?", said, note=note, folded=folded, pictures=pictures)


def _flagged(agent: str, flag: str, kind: str, usage: Sequence[Usage]) -> str:
    flagged = [each for each in usage if each.flag == flag]
    names = []
    for name in dict.fromkeys(each.component for each in flagged):
        owners = [each.owner for each in flagged if each.component == name]
        is_every = len(owners) == sum(each.component == name for each in usage)
        names.append(wording.quoted(name) + ("" if is_every else f" ({wording.joined(owners)})"))
    if len(names) > _LISTED:
        return say(f"many_{flag}_used", agent, len(flagged), len(usage), kind)
    return say(f"{flag}_used", agent, names, kind) if names else ""


def _usage(kind: str, usage: Sequence[Usage]) -> dict[str, list[str]]:
    return {
        wording.capital(kind): [
            f"{each.component} of {each.owner}" if each.owner else each.component for each in usage
        ],
        "Games with a use": [wording.share(each.used) for each in usage],
        "Players who could, and did": [wording.share(each.taken) for each in usage],
        "Stands out": [each.flag and f"{each.flag} used" for each in usage],
    }


def tension(play: Play) -> Section:
    means = play.tension
    games = play.games
    said = [say("margin", means)]
    plots: list[Plot] = [Histogram("margin", games, "margin", "Winning margin, in points")]
    figures = {
        "Rounds": wording.number(means.rounds, ",.1f"),
        "Decisions": wording.number(means.decisions, ",.1f"),
        "Winning margin": wording.number(means.margin, ",.1f"),
    }
    if len(play.rounds) > 1:
        said.append(say("lead", means))
        reached = [each for each in play.rounds if each.games >= _FEWEST_IN_ROUND * len(games)]
        rows = table_of(Round, reached)
        lines = {"Winner is behind": "comeback", "Lead changes": "lead_change"}
        plot = Lines("rounds", rows, lines, "Share of games", "round", "Round", percent=True)
        plots.insert(0, plot)
        figures["Changes of the lead"] = wording.number(means.lead_changes, ",.1f")
        figures["Winner was behind at half time"] = wording.share(means.comeback)
    else:
        said.append(say("lead_unmeasured"))
    length = "rounds" if games["rounds"].nunique() > 1 else "decisions"
    lengths = Histogram("length", games, length, f"{wording.capital(length)} in a game")
    table = {"Measure": list(figures), "Mean": list(figures.values())}
    folded = [Section("Game length, and other figures", [], [lengths], table)]
    note = say("tension_note", len(games))
    return Section("Is it tense?", [" ".join(said)], plots, note=note, folded=folded)
