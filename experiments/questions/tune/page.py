"""The report of `sweep` and `tune`."""

import itertools
from collections.abc import Sequence

import pandas as pd

from experiments.questions.compare import page as comparing
from experiments.questions.compare.result import Contrast
from experiments.questions.shared import shares, verdicts
from experiments.questions.shared.changes import changed
from experiments.questions.shared.commands import command
from experiments.questions.shared.components import RARELY
from experiments.questions.shared.counts import at_count
from experiments.questions.tune.options import SweepOptions, TuneOptions
from experiments.questions.tune.ranges import read_ranges, telling_values, write_range
from experiments.questions.tune.result import RULES_FILE, Effect, Found, Trial, ranked
from experiments.report import panels, wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots, Lines, Plot
from experiments.report.sentences import Sentences
from experiments.runner.options import listed
from experiments.store.manifest import Manifest
from meeple_sim import RulesError
from meeple_sim.agent.specs import parse_spec
from meeple_sim.rules.with_players import WITH_PLAYERS

say = Sentences(__package__, verdicts=verdicts, RARELY=RARELY, RULES_FILE=RULES_FILE)
_SHOWN = 12  # settings in a table, or steps as dots
_CHARTED_CASES = 3
_CHARTED_RULES = 8
_CHARTED_LEVELS = 5
_LEVEL_COLUMNS = 6
_LONGEST_CELL = 24


def contents(found: Found, options: SweepOptions, caveats: Sequence[str] = ()) -> Contents:
    tables = found.tables()
    picture, figures = _confirmation(found)
    sections = [
        picture,
        _settings(found, tables["settings"]),
        *_effects(found),
        *_other_counts(found.checked),
        figures,
        *_rules(found, saved=options.out is not None),
    ]
    first = found.confirmed[0]
    factors = list(dict.fromkeys(each.after.by for each in found.confirmed))
    summary = {
        "agent": first.agent,
        "by": factors if len(factors) > 1 else factors[0],
        "player_counts": found.counts,
        "tolerance": first.after.tolerance,
        "best": found.winner.setting,
        "changes": found.winner.changes,
        "best_rules": found.rules,
        "out_of_play": found.out_of_play,
        "verdict": found.verdict,
        "fresh_seed": found.fresh_seed,
    }
    method = [say("choosing_method"), say("confirming_method"), comparing.say("spread_method")]
    if shares.has_members(first.after):
        method.append(shares.MEMBERS_METHOD)
    return Contents(
        "which setting is best?",
        [headline(found), *(text for each in sections for text in each.text)],
        [comparing.say("cause"), *caveats],
        tables,
        sections,
        "\n\n".join(method),
        summary,
        found.verdict,
        advice=advice(found, options),
        context=say("played", found),
    )


def training(settings: Sequence[Sequence[Manifest]]) -> list[str]:
    """What the expert had learnt of the settings that it played, each at every count."""
    said = []
    if ranged := {run.players: run.panel for run in settings[0] if run.panel and run.panel.ranges}:
        said.append(say("learnt_range", ranged, panels.trainings(ranged.values())))
    if missed := sum(any(run.agents[0].trained_for for run in runs) for runs in settings):
        said.append(say("not_learnt", missed, len(settings)))
    return said


def headline(found: Found) -> str:
    """All that a terminal shows: the answer, its grounds, and whatever speaks against it."""
    worst = min(found.leading, key=comparing.worst_first)
    said = [_answer(found), say("on_fresh_deals", worst)]
    was_worst = min(found.leading, key=lambda each: verdicts.severity(each.before))
    if found.winner.changes and was_worst.before.verdict == "unfair":
        said.append(say("was_unfair", was_worst))
    for agent, own in itertools.groupby(found.confirmed, lambda each: each.agent):
        if agent != worst.agent:
            theirs = min(own, key=comparing.worst_first)
            said.append(say(f"other_agent_{theirs.after.verdict}", theirs))
    said += [say("spoils", each) for each in (*found.confirmed, *found.checked) if each.evens < 0]
    said += [say("unfair_elsewhere", each) for each in found.checked if _turns_unfair(each)]
    if found.broken:
        said.append(say("broken", found.broken))
    if found.out_of_play:
        said.append(say("out_of_play", found.out_of_play))
    return " ".join(said)


def _answer(found: Found) -> str:
    if not found.winner.changes:
        if found.verdict == "unfair" and found.winner.shown_fair:
            return say("start_not_confirmed", found)
        return say(f"start_{found.verdict}", found)
    was = verdicts.overall([each.before for each in found.leading])
    if was == "fair":
        return say("not_needed", found)
    if found.verdict == "fair":
        return say("makes_fair" if was == "unfair" else "is_fair", found)
    if evened := [each for each in found.leading if each.evens > 0]:
        return say(f"evens_{found.verdict}", found, evened)
    return say(f"no_better_{found.verdict}", found)


def _turns_unfair(contrast: Contrast) -> bool:
    return contrast.after.verdict == "unfair" and contrast.before.verdict != "unfair"


def advice(found: Found, options: SweepOptions) -> str:
    changes = found.winner.changes
    worst = min(found.leading, key=comparing.worst_first)
    games = {count: changed(at_count(found.game, count), changes) for count in found.counts}
    said = []
    if found.verdict == "undecided":
        game = games[worst.players]
        said.append(comparing.settling(worst.after, game, options.rules, found.agent, found.seed))
    elif found.verdict == "unfair":
        ends = _at_an_end(found)
        said.append(say("widen", ends) if ends else say("vary_others"))
    elif changes and (line := command("balance", list(games.values()), options.rules)):
        said.append(say("study_it", line))
    if spoilt := {it.players for it in found.checked if it.evens < 0 or _turns_unfair(it)}:
        counts = sorted({*found.counts, *spoilt})
        line = _search_again(found, options, counts)
        said.append(say("search_again", counts, line) if line else say("search_at", counts))
    if found.broken and len(found.counts) == 1:
        said.append(say("own_count", found.counts[0]))
    return " ".join(said)


def _at_an_end(found: Found) -> list[str]:
    """The rules of which the winner has the least or the greatest of several numbers."""
    ends = []
    for key, value in found.winner.changes.items():
        tried = [trial.setting[key] for trial in found.trials]
        # Few rules go below zero.
        if _are_numbers(tried) and value in (min(tried) or None, max(tried)):
            ends.append(key)
    return ends


def _search_again(found: Found, options: SweepOptions, counts: list[int]) -> str | None:
    """The command, unless its values might make no game at one of these `counts`."""
    ranges = read_ranges(options.vary)
    starts = [at_count(found.game, count) for count in counts]
    if any(key.startswith(WITH_PLAYERS) for key in ranges):
        return None  # a command spells out the values in force, which may lack that key
    try:
        for start, key in itertools.product(starts, ranges):
            for value in telling_values(ranges[key]):
                changed(start, found.winner.setting | {key: value})
    except RulesError:
        return None
    return command(
        options.command,
        starts,
        options.rules,
        vary=[write_range(key, values) for key, values in ranges.items()],
        by=options.by,
        agent=found.agent.label,
        games=options.games,
        precision=options.precision,
        explore_games=options.explore_games,
        confirm=[parse_spec(it).label for it in listed(options.confirm)] if options.confirm else [],
        confirm_games=options.confirm_games,
        tolerance=f"{options.tolerance:g}",
        trials=options.trials if isinstance(options, TuneOptions) else None,
        expert_games=options.expert_games,
        expert_members=options.expert_members,
    )


def _confirmation(found: Found) -> tuple[Section, Section]:
    """The charts of the worst case; and its table, with all the other cases."""
    first, *rest = sorted(found.leading, key=comparing.worst_first)
    rest += [each for each in found.confirmed if each.agent != first.agent]
    shown = _in_full(found, first)
    case = f": {shown.title.lower()}" if len(found.leading) > 1 else ""
    title = (
        "The winner against the starting rules" if found.winner.changes else "The starting rules"
    )
    notes = dict.fromkeys(each.after.note for each in found.leading if each.after.note)
    text = [say("on_fresh_deals_under", each) for each in rest]
    folded = [*shown.folded, *(_in_full(found, each) for each in rest)]
    return (
        Section(title + case, list(notes), shown.plots, note=shown.note),
        Section(f"The confirmation{case}", text, table=shown.table, folded=folded),
    )


def _in_full(found: Found, contrast: Contrast) -> Section:
    case = _case(found, contrast)
    title = case if contrast.agent == found.confirmed[0].agent else f"{case}, {contrast.agent}"
    prefix = f"{contrast.agent}, {case.lower()}" if len(found.leading) > 1 else contrast.agent
    return comparing.section(contrast, title).prefixed(f"{prefix}, ")


def _case(found: Found, contrast: Contrast) -> str:
    """For a heading: "Boards, 2 players". One count goes without saying."""
    factor = f"{contrast.noun.capitalize()}s"
    return f"{factor}, {contrast.players} players" if len(found.counts) > 1 else factor


def _settings(found: Found, rows: pd.DataFrame) -> Section:
    """`rows` are the table ``settings``, which has the spreads."""
    winner = found.winner
    shown = ranked(found.trials)[:_SHOWN]
    if winner.number not in (trial.number for trial in shown):
        shown[-1] = winner
    numbers = [trial.number for trial in shown]
    by_case = (own for _, own in rows.groupby(["players", "by"], sort=False))
    cases = {
        _case(found, contrast): own.set_index("trial").loc[numbers]
        for contrast, own in zip(found.leading, by_case, strict=True)
    }
    table = _values(shown)
    for name, own in cases.items():
        if len(cases) == 1:
            table["Spread"] = wording.column(own, "spread", wording.per_100, form=".1f")
        else:
            table[name] = [wording.fixed(100 * each, ".1f") for each in own["spread"]]
    table["Note"] = [_note(trial, winner) for trial in shown]
    text = []
    if len(found.trials) > 1:
        text.append(say("fewest_changes" if winner.shown_fair else "fairest", found, shown[0]))
    if losing := [trial for trial in found.trials if trial.out_of_play]:
        names = dict.fromkeys(name for trial in losing for name in trial.out_of_play)
        text.append(say("losses", len(losing), list(names)))
    note = say("settings_note", found, len(shown))
    plots = [_spreads_chart(shown, cases)]
    return Section("Settings tried", text, plots, table, note, folded=_shares(found, shown))


def _values(trials: Sequence[Trial]) -> dict[str, Sequence[object]]:
    """A column for each rule. The headings leave out a start that all share, as "boards.2."."""
    keys = list(trials[0].setting)
    steps = zip(*(key.split(".")[:-1] for key in keys), strict=False)
    shared = itertools.takewhile(lambda each: len(set(each)) == 1, steps)
    prefix = "".join(f"{each[0]}." for each in shared)
    if len(keys) == 1 or not all(key.removeprefix(prefix)[:1].isalpha() for key in keys):
        prefix = ""
    return {key.removeprefix(prefix): [_cell(it.setting[key]) for it in trials] for key in keys}


def _note(trial: Trial, winner: Trial) -> str:
    notes = {
        "chosen": trial.number == winner.number,
        "shown fair": trial.shown_fair,
        "no change": not trial.changes,
        f"{len(trial.out_of_play)} out of play": bool(trial.out_of_play),
    }
    return "; ".join(note for note, holds in notes.items() if holds)


def _spreads_chart(trials: Sequence[Trial], cases: dict[str, pd.DataFrame]) -> Dots:
    """Of many cases, those in which the settings differ most."""
    charted = sorted(cases, key=lambda name: -cases[name]["spread"].std(ddof=0))[:_CHARTED_CASES]
    rows = pd.DataFrame({"name": [", ".join(map(_cell, it.setting.values())) for it in trials]})
    for name, end in itertools.product(charted, ("", "_low", "_high")):
        rows[name + end] = cases[name][f"spread{end}"].to_numpy()
    values = {name: name for name in cases if name in charted}
    label = "Spread, in games in 100" if len(cases) > 1 else f"Spread of the {charted[0].lower()}"
    return Dots("spread", rows, values, label, per_100=True, line=0)


def _shares(found: Found, trials: Sequence[Trial]) -> list[Section]:
    """Each level's win share, where they are few enough for a table."""
    sections = []
    for case, contrast in enumerate(found.leading):
        if len(contrast.levels) <= _LEVEL_COLUMNS:
            table = _values(trials)
            for level in contrast.after.tallies:
                heading = f"{contrast.noun.capitalize()} {wording.spoken(str(level))}"
                tallies = (trial.outcomes[case].split.tallies[level] for trial in trials)
                table[heading] = [f"{each.win.value:.1%}" for each in tallies]
            sections.append(Section(f"Win shares: {_case(found, contrast).lower()}", table=table))
    return sections


def _effects(found: Found) -> list[Section]:
    """None if no rule had a second value."""
    steps = [each for each in found.effects if each.value != each.reference]
    if not steps:
        return []
    largest: dict[str, Effect] = {}
    for effect in sorted(steps, key=_size, reverse=True):
        largest.setdefault(effect.rule, effect)
    tops = list(largest.values())
    table = {
        "Rule": list(largest),
        "Step": [f"{_cell(top.reference)} → {_cell(top.value)}" for top in tops],
        "Moves most": [_moved(found, top) for top in tops],
        "Games in 100": [wording.per_100(top.change) for top in tops],
    }
    said = []
    if (top := tops[0]).clear:
        macro = "raises" if top.change.value > 0 else "lowers"
        said.append(say(macro, top, _cell(top.reference), _cell(top.value), _moved(found, top)))
    if unclear := [top.rule for top in tops if not top.clear]:
        bounds = (max(-it.corrected.low, it.corrected.high) for it in steps if it.rule in unclear)
        said.append(say("no_clear_effect", unclear, max(bounds)))
    if len(found.reference) > 1:
        said.append(say("from_start" if found.reference == found.start else "from_setting", found))
    plots = [_effect_chart(found, top) for top in tops[:_CHARTED_RULES]]
    return [Section("What each rule does", [" ".join(said)], plots, table, say("effects_note"))]


def _size(effect: Effect) -> tuple[bool, float, float]:
    # Of two seats, one gains what the other loses; rounding lets the gain be named.
    return effect.clear, round(abs(effect.change.value), 9), effect.change.value


def _moved(found: Found, effect: Effect) -> str:
    """As in "seat 2", or at several counts "seat 2 with 4 players"."""
    split = next(each.after for each in found.leading if each.after.by == effect.by)
    name = verdicts.named(split, effect.level)
    return f"{name} with {effect.players} players" if len(found.counts) > 1 else name


def _effect_chart(found: Found, top: Effect) -> Plot:
    """In the case that the rule moves most, for the levels that it moves most."""
    case = (top.rule, top.players, top.by)
    own = [each for each in found.effects if (each.rule, each.players, each.by) == case]
    values = [each.value for each in own if each.level == top.level]
    name = f"effect of {top.rule}"
    # A line between two values that lie apart would claim those in between.
    if _are_numbers(values) and (len(values) > _SHOWN or _are_consecutive(values)):
        levels = list(dict.fromkeys(it.level for it in sorted(own, key=_size, reverse=True)))
        rows = pd.DataFrame(
            {"name": _moved(found, each), "value": each.value, **each.change.columns("change")}
            for each in own
            if each.level in levels[:_CHARTED_LEVELS]
        )
        label = "Change in win share"
        return Lines(name, rows, "change", label, "value", top.rule, "name", per_100=True, line=0)
    steps = [each for each in own if each.level == top.level and each.value != each.reference]
    if _are_numbers(values):
        steps.sort(key=lambda each: each.value)
    rows = pd.DataFrame({"name": _cell(it.value), **it.change.columns("change")} for it in steps)
    label = f"{wording.capital(_moved(found, top))}, against {top.rule} = {_cell(top.reference)}"
    return Dots(name, rows, "change", label, per_100=True, line=0)


def _other_counts(checked: Sequence[Contrast]) -> list[Section]:
    if not checked:
        return []
    groups = {
        "evens_elsewhere": [each for each in checked if each.evens > 0],
        "unclear_elsewhere": [each for each in checked if not each.evens],
    }
    text = [say(macro, among) for macro, among in groups.items() if among]
    agents = dict.fromkeys(wording.agent(each.agent) for each in checked)
    note = say("check_note", checked[0].games, agents)
    table = comparing.spreads_table(checked)
    return [Section("With other numbers of players", text, [], table, note)]


def _rules(found: Found, saved: bool) -> list[Section]:
    if not (changes := found.winner.changes):
        return []
    table = {
        "Rule": list(changes),
        "From": ["" if found.start[key] is None else _cell(found.start[key]) for key in changes],
        "To": list(map(_cell, changes.values())),
    }
    return [Section("What the winner changes", table=table, note=say("file") if saved else "")]


def _cell(value: object) -> str:
    """A rule's value, short enough for a table."""
    text = f"{value:.4g}" if isinstance(value, float) else wording.value(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _are_numbers(values: Sequence[object]) -> bool:
    return all(type(each) in (int, float) for each in values)


def _are_consecutive(values: Sequence[float]) -> bool:
    return all(high - low == 1 for low, high in itertools.pairwise(sorted(values)))
