"""Whether the simulated win shares, by seat and by what is dealt, fit those of the people."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from scipy import special

from experiments.questions.playtests.records import PERSON, Lineup, Playtests
from experiments.questions.playtests.result import Level, WinShares
from experiments.questions.shared import factors
from experiments.report.wording import spoken
from experiments.results.run import Run
from experiments.stats.estimate import SHARE_DIFFERENCE, Estimate
from experiments.stats.verdicts import games_to_settle

SEAT = "seat"


def compare(
    playtests: Playtests, runs: Mapping[Lineup, Run], tolerance: float, confidence: float
) -> list[WinShares]:
    """For each number of players and each factor. The intervals all hold together."""
    wins = defaultdict[tuple[int, str], dict[Any, list[float]]](lambda: defaultdict(list))
    labels = defaultdict[tuple[int, str], set[str]](set)
    for game in playtests.games:
        for person, win in zip(game.people, game.wins, strict=False):
            for by, level in {SEAT: person.seat, **person.levels}.items():
                if level is not None:
                    wins[game.players, by][level].append(win)
                    labels[game.players, by].add(game.label)
    played = {players: runs[(PERSON,) * players] for players, _ in wins}
    comparisons = sum(factors.comparisons(played[players].game, by) for players, by in wins)
    each = 1 - (1 - confidence) / max(comparisons, 1)
    found = []
    for (players, by), seen in wins.items():
        run = played[players]
        levels = []
        for level in factors.levels_of(run.game, by):
            own = seen.get(level, [])
            people = exact_share(sum(own), len(own), each)
            # Not `run.tally`: the question is about this very panel, whatever another would give.
            simulated = run.results["win"].to_numpy()[(run.results[by] == level).to_numpy()]
            agent = exact_share(float(simulated.sum()), len(simulated), each)
            shown = str(level + playtests.first_seat) if isinstance(level, int) else level
            levels.append(Level(shown, len(own), sum(own), people, agent, _gap(people, agent)))
        verdict = _verdict([level.gap for level in levels], tolerance)
        needed = None
        if verdict == "too few" and not any(math.isnan(level.agent.value) for level in levels):
            needed = _games_needed(levels, tolerance, each, factors.cost_of(run.game, by))
        titles = {statistic.name: statistic.title for statistic in run.game.layout.statistics}
        noun = titles.get(by) or spoken(by)
        found.append(WinShares(players, noun, len(labels[players, by]), verdict, needed, levels))
    return sorted(found, key=lambda shares: (shares.verdict != "differs", -shares.games))


def exact_share(wins: float, games: int, confidence: float) -> Estimate:
    """Clopper and Pearson's interval, which holds however few the games are."""
    tail = (1 - confidence) / 2
    losses = games - wins
    low = special.betaincinv(wins, losses + 1, tail) if wins > 0 else 0
    high = special.betaincinv(wins + 1, losses, 1 - tail) if losses > 0 else 1
    return Estimate(wins / games if games else math.nan, float(low), float(high))


def _gap(people: Estimate, agent: Estimate) -> Estimate:
    """Newcombe's interval for a difference, from those of the two shares."""
    gap = people.value - agent.value
    if math.isnan(gap):
        return Estimate(gap, people.low - agent.high, people.high - agent.low)
    below = math.hypot(people.value - people.low, agent.high - agent.value)
    above = math.hypot(people.high - people.value, agent.value - agent.low)
    return Estimate(gap, gap - below, gap + above).within(SHARE_DIFFERENCE)


def _verdict(gaps: list[Estimate], tolerance: float) -> str:
    if all(-tolerance <= gap.low and gap.high <= tolerance for gap in gaps):
        return "fits"
    return "differs" if any(gap.side() for gap in gaps) else "too few"


def _games_needed(
    levels: list[Level], tolerance: float, confidence: float, cost: float
) -> int | None:
    """To show a fit, if the people's true shares are the simulated ones."""
    shares = [level.agent for level in levels]
    widest = min((share.value for share in shares), key=lambda value: abs(value - 0.5))
    margins = [max(share.high - share.value, share.value - share.low) for share in shares]
    return games_to_settle([widest] * len(shares), widest, tolerance, confidence, margins, cost)
