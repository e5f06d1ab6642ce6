"""Does X matter? One seat may not use some actions, among otherwise equal agents."""

import functools
from collections.abc import Sequence

import numpy as np

from experiments.options import taking
from experiments.questions.ablate import page
from experiments.questions.ablate.options import AblateOptions
from experiments.questions.ablate.result import Ablation, Ban
from experiments.questions.shared.analysis import Analysis, agent_or_usual, checked_tolerance
from experiments.questions.shared.commands import command
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.stats.estimate import NON_NEGATIVE, bonferroni
from experiments.stats.means import Mean, leads
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import distinct

_VERDICTS = {"unfair": "matters", "fair": "negligible", "undecided": "undecided"}


@taking(AblateOptions)
def ablate(options: AblateOptions) -> Report:
    """Measure what each ban costs the one player who has it.

    Tables: ``bans`` and ``members``.
    """
    job = Analysis("ablate", options, options.seed, [options.agent])
    spec = agent_or_usual(options.agent)
    require(not spec.ban, "give the ban as a ban, not in the agent's spec")
    restricted = [spec.banning(pattern) for pattern in _patterns(options.bans)]
    distinct("bans", ("|".join(each.ban) for each in restricted))
    tolerance = checked_tolerance(options.tolerance)
    games = job.games_for(options.games, options.precision, spec)
    others = [spec.label] * (job.game.players - 1)
    plans = {
        f"ban-{number}": job.plan_of_deals([each.label, *others], games)
        for number, each in enumerate(restricted)
    }
    again = functools.partial(
        command,
        "ablate",
        job.game,
        options.rules,
        agent=spec.label,
        tolerance=f"{options.tolerance:g}",
        expert_games=options.expert_games,
        expert_members=options.expert_members,
        seed=job.fresh_seed,
    )
    with job.playing(plans, "Each win share") as runs:
        bans = [_measure(run, tolerance, bonferroni(len(runs))) for run in runs]
        repeated = any(run is not run.whole for run in runs)
        result = Ablation(job.game, spec.title, tolerance, bans, repeated)
        return job.report(lambda: page.contents(result, again), Report)


def _patterns(bans: str | Sequence[str]) -> Sequence[str]:
    patterns = [bans] if isinstance(bans, str) else bans
    valid = isinstance(patterns, Sequence) and all(isinstance(each, str) for each in patterns)
    wanted = f"bans must be a pattern or a list of them, not {quote(bans)}"
    require(valid and len(patterns) > 0, wanted)
    return patterns


def _measure(run: Run, tolerance: float, confidence: float) -> Ban:
    """A block of games at a time, so that a run need not fit in memory."""
    players = run.manifest.players
    win = Mean()
    lead = Mean()
    restricted = Mean(NON_NEGATIVE)
    lifted = Mean(NON_NEGATIVE)
    decisions = 0
    names = ["agent", "decisions", "win", "score", "restricted", "lifted"]
    for rows, seating in run.seated_frames(names):
        banned = rows["agent"].cat.codes.to_numpy() == 0  # one seat of each game
        own = rows[banned]
        once = np.ones(len(own))
        scores = rows["score"].to_numpy(float).reshape(-1, players)
        win.add(own["win"], once, seating)
        lead.add(leads(scores).ravel()[banned], once, seating)
        restricted.add(own["restricted"], once, seating)
        lifted.add(own["lifted"], once, seating)
        decisions += int(own["decisions"].sum())
    ban = "|".join(run.manifest.agents[0].ban)
    even = 1 / players
    tally = Tally.of(run.games, win, lead, confidence)
    judgement = judge([tally], even, tolerance, confidence)
    return Ban(
        ban=ban,
        games=run.games,
        win=tally.win,
        score_gap=tally.score,
        restricted=restricted.estimate(),
        lifted=lifted.estimate(),
        lifts=int(lifted.totals.item()),
        decisions=decisions,
        verdict=_VERDICTS[judgement.verdict],
        corrected=tally.corrected,
        split=Split("ban", "ban", {ban: tally}, even, tolerance, confidence, judgement),
    )
