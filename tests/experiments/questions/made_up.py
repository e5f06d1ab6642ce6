"""Results whose figures are chosen, for reading sentences against them."""

import numpy as np
import pandas as pd

import meeple_sim as ms
from experiments.questions.balance.options import BalanceOptions
from experiments.questions.balance.result import Play, Round, SelfPlay, Study, Tension
from experiments.questions.shared.gaps import Gap
from experiments.stats.estimate import Estimate, Variance
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge, with_members_heard
from meeple_sim.agent.specs import parse_spec

GAMES = 10_000


def near(value, margin=0.01):
    return Estimate(value, value - margin, value + margin)


def split(shares, margin, by="seat", between=0.0, tolerance=0.02, **described):
    """Shares in percent, by level or in order of seat. With `between`, six members played."""
    tallies = {}
    for level, share in shares.items() if isinstance(shares, dict) else enumerate(shares):
        win = near(share / 100, margin / 100)
        members = [win] * 6 * bool(between)
        variance = Variance(0.25 * 0.75 / GAMES, GAMES, between, len(members), bool(between))
        tallies[level] = Tally(GAMES, win, Estimate(9, 8, 10), win, variance, members)
    judgement = judge(list(tallies.values()), 0.25, tolerance, 0.99)
    return Split(by, by.replace("_", " "), tallies, 0.25, tolerance, 0.99, judgement, **described)


def panel_split(by_level, luck, by="board"):
    """Each level's shares in percent by member, each of which has a standard error of `luck`."""
    tallies = {}
    for level, own in by_level.items():
        shares = np.divide(own, 100)
        differ = bool(shares.std() > 2 * luck / 100)
        variance = Variance(1e-5, GAMES, 0.0, len(own), differ, member_luck=(luck / 100) ** 2)
        win = near(shares.mean())
        tallies[level] = Tally(GAMES, win, near(9), win, variance, [near(it) for it in shares])
    judgement = judge(list(tallies.values()), 0.25, 0.02, 0.99)
    return with_members_heard(Split(by, by, tallies, 0.25, 0.02, 0.99, judgement))


def study(by_agent, game="bombay", **options):
    """`by_agent` has each agent's splits, the strongest agent's first."""
    asked = BalanceOptions(game, list(by_agent), **options)
    played = [
        SelfPlay(parse_spec(agent), GAMES, {each.by: each for each in splits})
        for agent, splits in by_agent.items()
    ]
    return Study(ms.load_game(game, asked.players, asked.rules, asked.overrides), asked, played, [])


def gap(kind, name, size, clear=True, named=0, others=1.0):
    return Gap(kind, name, GAMES, others + size, others, near(size), near(size), size, clear, named)


def play(rounds=2, **found):
    lists = ("score_parts", "actions", "statistics", "outcomes", "breakdowns", "components")
    usual = {
        "tension": Tension(near(rounds), near(40), near(3.25), near(0.04), near(0.3)),
        "rounds": [Round(number + 1, 1, near(0.1), near(0.3)) for number in range(rounds)],
        "games": pd.DataFrame({"rounds": [rounds], "decisions": [40], "margin": [3]}),
        "gaps": {},
    }
    return Play(**{name: [] for name in lists} | usual | found)
