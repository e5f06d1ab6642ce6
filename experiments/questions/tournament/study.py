"""Who is stronger? Any number of agents, in every seat in turn, on shared deals."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from experiments.options import taking
from experiments.questions.shared.analysis import Analysis, precision_note
from experiments.questions.tournament import page
from experiments.questions.tournament.options import USUAL_GAMES, TournamentOptions
from experiments.questions.tournament.result import Pair, Standing, Tournament
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.runner.options import listed
from experiments.stats.estimate import Floats, bonferroni
from experiments.stats.ratings import count_ahead, rate
from meeple_sim.agent.specs import parse_spec
from meeple_sim.errors import require
from meeple_sim.rules.schema import distinct

# The runs. The second is played only if the first kept repeating its games.
_GAMES = "games"
_OPENINGS = "openings"
_OPENING_ROUNDS = 2
_OPENING_SHARE = 1 / 3  # of a game, at most
_BLOCK_CELLS = 2**22  # of a block's table of deals by pair of agents


@taking(TournamentOptions)
def tournament(options: TournamentOptions) -> Report:
    """Rate two or more agents, which all have every seat of every deal equally often.

    Tables: ``standings`` and ``pairs``.
    """
    agents = listed(options.agents)
    job = Analysis("tournament", options, options.seed, agents)
    labels = [parse_spec(agent).label for agent in agents]
    players = job.game.players
    distinct("agents", labels)
    require(len(labels) > 1, "a tournament needs two agents or more")
    cost = max(len(labels) / players, 1)
    games = job.games_for(options.games, options.precision, USUAL_GAMES, cost)
    plan = job.plan_of_deals(labels, games)
    with job.open({_GAMES: plan}, [_OPENINGS]):
        note = precision_note("Each win share", plan.manifest.games, cost)
        job.announce({_GAMES: plan.manifest.games}, note, members=False)
        run = job.play(_GAMES, plan, "Tournament")
        if run is not run.whole and (opening := _opening(run)):
            run = job.play(_OPENINGS, plan.with_manifest(opening=opening), "From random openings")
            job.runs = {_GAMES: run}
        return job.report(lambda: page.contents(_measure(run)), Report)


def _opening(run: Run) -> int:
    """How many random moves vary the games, and still leave most of each to the agents."""
    players = run.manifest.players
    lengths = run.results["decisions"].to_numpy().reshape(-1, players).sum(axis=1)
    return min(_OPENING_ROUNDS * players, int(lengths.mean() * _OPENING_SHARE))


def _measure(run: Run) -> Tournament:
    ratings = rate(lambda: _ahead_by_deal(run))
    labels = run.manifest.labels
    tallies = run.tally("agent")
    unit = np.eye(len(labels))
    order = np.argsort(-ratings.values, kind="stable")
    standings = []
    for at in order:
        tally = tallies[labels[at]]
        rating = ratings.estimate(unit[at])
        standings.append(Standing(labels[at], tally.games, tally.win, tally.score, rating))
    confidence = bonferroni(math.comb(len(labels), 2))
    pairs = [
        Pair(
            agent=labels[one],
            against=labels[other],
            meetings=int(ratings.ahead[one, other] + ratings.ahead[other, one]),
            ahead=ratings.ahead[one, other],
            gap=ratings.estimate(unit[one] - unit[other]),
            clear=ratings.estimate(unit[one] - unit[other], confidence).low > 0,
        )
        for one, other in itertools.combinations(order, 2)
    ]
    return Tournament(run.manifest.players, standings, pairs)


def _ahead_by_deal(run: Run) -> Iterator[Floats]:
    agents = len(run.manifest.labels)
    players = run.manifest.players
    deals = max(_BLOCK_CELLS // (agents**2 + run.manifest.games_per_deal * players), 1)
    for rows in run.frames(["agent", "rank"], deals):
        columns = (rows["deal"], rows["agent"].cat.codes, rows["rank"])
        deal, agent, rank = (column.to_numpy().reshape(-1, players) for column in columns)
        yield count_ahead(deal, agent, rank, agents)
