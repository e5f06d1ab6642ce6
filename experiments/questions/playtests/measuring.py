"""Sets the people's games beside those that agents played in their seats."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from experiments.questions.playtests import likeness, records, win_shares
from experiments.questions.playtests.headings import say
from experiments.questions.playtests.records import (
    PERSON,
    SCORE,
    SPREAD,
    Lineup,
    Playtest,
    Playtests,
)
from experiments.questions.playtests.result import Comparison, Likeness, Measure
from experiments.report.wording import spoken
from experiments.results.run import Run
from experiments.stats.estimate import Floats, bonferroni
from meeple_sim import Game
from meeple_sim.errors import require

# A report may claim a difference in the measures or in the win shares, and each gets half the risk.
_CONFIDENCE = bonferroni(2)


def compare(
    game: Game,
    playtests: Playtests,
    runs: Mapping[str, Mapping[Lineup, Run]],
    tolerance: float,
    seed: int,
) -> Comparison:
    """`runs` are by agent."""
    rng = np.random.default_rng(seed)
    given = _given(game, playtests)
    every_run = [run for own in runs.values() for run in own.values()]
    names = [name for name in given if name == SPREAD or all(_has(it, name) for it in every_run)]
    require(SCORE in names, "none of these games has a score")
    if left_out := [spoken(name) for name in given if name not in names]:
        playtests = replace(playtests, notes=[*playtests.notes, say("not_always", left_out)])
    people = {
        lineup: np.array([_cells(each, names) for each in playtests.games if each.lineup == lineup])
        for lineup in dict.fromkeys(each.lineup for each in playtests.games)
    }
    simulated = {
        agent: {lineup: _values(own[lineup], names) for lineup in people}
        for agent, own in runs.items()
    }
    distances = likeness.distances(people, list(simulated.values()), rng)
    agents = [
        Likeness(
            agent=agent,
            games=sum(map(len, own.values())),
            score=float(likeness.expected(people, own)[names.index(SCORE)]),
            distance=found.distance,
            nearest=found.nearest,
        )
        for (agent, own), found in zip(simulated.items(), distances, strict=True)
    ]
    agents.sort(key=lambda each: each.distance.value)
    nearest = agents[0].agent
    games = (likeness.counts(people) > 0).sum(axis=0).tolist()
    means = likeness.means(people).tolist()
    expected = likeness.expected(people, simulated[nearest]).tolist()
    gaps = likeness.gaps(people, simulated[nearest], _CONFIDENCE, rng)
    deviations = likeness.deviations(people, list(simulated.values())).tolist()
    measures = [
        Measure(name, *_kind_and_name(game, name), *figures)
        for name, *figures in zip(names, games, means, expected, gaps, deviations, strict=True)
    ]
    shares = win_shares.compare(playtests, runs[nearest], tolerance, _CONFIDENCE)
    return Comparison(game, playtests, agents, measures, shares, tolerance)


def _given(game: Game, playtests: Playtests) -> list[str]:
    """The measures that some game has, in the game's order."""
    known = {name for each in playtests.games for person in each.people for name in person.numbers}
    if any(each.scores for each in playtests.games):
        known.add(SPREAD)
    parts = records.part_columns(game)
    order = [SCORE, SPREAD, *(parts if len(parts) > 1 else []), *records.counted_columns(game)]
    return [name for name in order if name in known]


def _has(run: Run, name: str) -> bool:
    """A figure that exists only in some games, such as a price, has no plain mean."""
    return name in run.results and not run.results[name].hasnans


def _cells(game: Playtest, names: Sequence[str]) -> Floats:
    """By seat and measure. Those whose seat is unknown take the people's seats that are left."""
    cells = np.full((game.players, len(names)), np.nan)
    taken = {person.seat for person in game.people}
    free = (seat for seat, who in enumerate(game.lineup) if who == PERSON and seat not in taken)
    for person in game.people:
        seat = next(free) if person.seat is None else person.seat
        cells[seat] = [person.numbers.get(name, np.nan) for name in names]
    if game.scores:
        cells[:, names.index(SPREAD)] = np.ptp(game.scores)
    return cells


def _values(run: Run, names: Sequence[str]) -> Floats:
    """By game, seat and measure."""
    players = run.manifest.players
    scores = run.results[SCORE].to_numpy(float).reshape(-1, players)
    spread = np.ptp(scores, axis=1).repeat(players)
    columns = [spread if name == SPREAD else run.results[name].to_numpy(float) for name in names]
    return np.stack(columns, axis=1).reshape(-1, players, len(names))


def _kind_and_name(game: Game, measure: str) -> tuple[str, str]:
    if measure in (SCORE, SPREAD):
        kind = "score" if measure == SCORE else "spread"
        return kind, say(f"name_of_{kind}")
    if measure in records.part_columns(game):
        return "part", say("name_of_part", spoken(measure.removeprefix(f"{SCORE}_")))
    return "statistic", spoken(measure)
