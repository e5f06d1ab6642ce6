"""Does the answer survive a change of player? The expert plays some deals again, with search."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from experiments.questions.balance.options import BalanceOptions
from experiments.questions.balance.result import Check, Level, LevelCheck, SelfPlay
from experiments.questions.shared import verdicts
from experiments.questions.shared.analysis import Analysis
from experiments.questions.shared.factors import column_for, level_counts, levels_of
from experiments.results.run import Run, paired
from experiments.stats.estimate import Floats, bonferroni
from experiments.stats.means import Means, leads
from experiments.stats.rerun import shift_of
from meeple_sim.agent.specs import AgentSpec, parse_spec
from meeple_sim.errors import checked_int, require

RUN = "search"
FEWEST_GAMES = 30  # that it plays unasked, since fewer would tell nothing
_MEASURES = 2  # wins, and the lead in points
_MOST_SIMS = 10**9  # the agent has its own limit


class Search(NamedTuple):
    """Who plays the check, and how many games."""

    spec: AgentSpec
    games: int
    sims: int


def arguments(search: Search | None) -> dict[str, int]:
    """For ``analysis.json``, from which a study resumes with the check that it began with."""
    return {"check_games": search.games, "check_sims": search.sims} if search else {}


def expert_among(specs: Sequence[AgentSpec]) -> AgentSpec | None:
    """The first that could search and does not; or none, if an expert searches already."""
    experts = [spec for spec in specs if spec.has_members and "sims" in dict(spec.options)]
    return None if any(spec.searches for spec in experts) else next(iter(experts), None)


def sized(
    job: Analysis, options: BalanceOptions, expert: AgentSpec | None, games: int, usual: int
) -> Search | None:
    """The `expert` plays `games` in this study, and `usual` in one of the default size.

    The size follows from what the game declares, and never from a clock.
    """
    asked = options.check_games
    if asked is not None:
        asked = checked_int("check_games", asked, 0, games)
    if expert is None:
        wanted = bool(asked) or options.check_sims is not None
        require(not wanted, "the check by search needs the expert as an agent, and without sims")
        return None
    declared = job.game.definition.analysts
    count = min(declared.check_games * games // usual, games)
    if count < FEWEST_GAMES:
        count = 0 if options.check_sims is None else min(FEWEST_GAMES, games)
    sims = declared.check_sims
    if (begun := job.begun_with("level-0", "players-*/level-0")) is not None:
        count = _number(begun, "check_games") or 0
        sims = _number(begun, "check_sims") or sims
    if options.check_sims is not None:
        sims = checked_int("check_sims", options.check_sims, 1, _MOST_SIMS)
    if not (count := count if asked is None else asked):
        return None
    return Search(parse_spec(expert.changing(sims=sims).label), count, sims)


def _number(begun: Mapping[str, str], name: str) -> int | None:
    """None too for a damaged one, which the resume then refuses as another setting."""
    return int(text) if (text := begun.get(name, "")).isdecimal() else None


def check(lead: SelfPlay, plain: Run, searched: Run, family: int) -> Check:
    """`plain` is the run of the `lead`. The checks of a `family` of studies hold together.

    Half of the room for error goes to the level that the answer names, and half to all the others.
    """
    first = lead.in_order[0]
    named = first.by, verdicts.worst(first)
    count = sum(len(split.tallies) for split in lead.splits.values())
    searched, start = paired([searched, plain])
    levels = []
    for by, split in lead.splits.items():
        few = _means([searched, start], by)
        whole = _means([plain], by)
        for level, tally in split.tallies.items():
            among = 1 if (by, level) == named else count - 1
            confidence = bonferroni(2 * _MEASURES * family * among)
            widest = min(split.even, tally.win.value, key=lambda share: abs(share - 0.5))
            win = shift_of(few[level].win, whole[level].win, confidence, widest)
            points = shift_of(few[level].lead, whole[level].lead, confidence)
            levels.append(LevelCheck(split, level, int(few[level].win.counts[0]), win, points))
    return Check(searched.manifest.labels[0], searched.games, first, levels)


class _Measures(NamedTuple):
    """For each run in turn, the mean of one level and then that of all levels."""

    win: Means
    lead: Means


def _means(runs: Sequence[Run], by: str) -> dict[Level, _Measures]:
    """Of runs on the same deals. The check is about these very members, so they count as one."""
    levels = list[Level](levels_of(runs[0].game, by))
    found = {level: _Measures(Means(2 * len(runs)), Means(2 * len(runs))) for level in levels}
    for blocks in zip(*(_sums(run, by) for run in runs), strict=True):
        for place, measures in enumerate(found.values()):
            columns = [each for sums in blocks for each in (sums[..., place], sums.sum(axis=-1))]
            wins, points, seats = np.stack(columns, axis=-1)
            measures.win.add(wins, seats)
            measures.lead.add(points, seats)
    return found


def _sums(run: Run, by: str) -> Iterator[Floats]:
    """Wins, leads in points and seats, each by game and level, a block of games at a time."""
    players = run.manifest.players
    for rows in run.frames(["win", "score", column_for(run.game, by)]):
        counts = level_counts(run.game, run.manifest, rows, by)
        ahead = leads(rows["score"].to_numpy(float).reshape(-1, players)).ravel()
        values = np.stack([rows["win"].to_numpy(), ahead, np.ones(len(rows))])
        yield (values[..., None] * counts).reshape(len(values), -1, players, len(counts.T)).sum(2)
