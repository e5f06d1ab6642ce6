"""What is it worth? On paired deals one seat is handed a gift, and play goes on."""

from experiments.options import taking
from experiments.questions.shared.analysis import Analysis, agent_or_usual, games_of, precision_note
from experiments.questions.shared.gift_runs import Trial
from experiments.questions.worth import page
from experiments.questions.worth.measuring import measure
from experiments.questions.worth.options import WorthOptions
from experiments.questions.worth.result import Valuation
from experiments.questions.worth.trials import trials_of
from experiments.report.contents import Contents
from experiments.results.report import Report
from experiments.results.run import paired
from meeple_sim.engine.handouts import gifts_of
from meeple_sim.errors import checked_number

_BASELINE = "baseline"
_PAIRED_COST = 2  # a difference has the errors of both games
# By default its runs share the games of a few ordinary ones, so a narrow question is answered best.
_BUDGET = 5
_FEWEST_SHARES = 10
_MOST_SHARES = 100


@taking(WorthOptions)
def worth(options: WorthOptions) -> Report:
    """Measure what each gift does for the seat that is handed it at the start of a round.

    A gift is over- or underpowered if it clearly differs from its peers by more than the margin,
    both before and after what players pay for each, and a panel's members agree. One that could be
    ignored, yet is clearly worth less than nothing, is reported as the agent's error.

    Tables: ``worth``; with money, ``exchange``; with a panel, ``members``.
    """
    job = Analysis("worth", options, options.seed, [options.agent], solo=True)
    declared = gifts_of(job.game)
    spec = agent_or_usual(options.agent)
    margin = checked_number("margin", options.margin, 0, 1000) / 100
    pilot = spec.label if spec.definition.name == "random" else job.quick_agent
    chosen = trials_of(job.game, options.gift, options.round, pilot)
    rounds = dict.fromkeys(trial.round for trial in chosen)
    amounts = [Trial(amount, number) for number in rounds for amount in declared.sums]
    trials = {f"gift-{number}": trial for number, trial in enumerate(chosen)}
    sums = {f"money-{number}": trial for number, trial in enumerate(amounts)}
    shares = min(max(1 + len(sums) + len(trials), _FEWEST_SHARES), _MOST_SHARES)
    usual = _BUDGET * job.usual_games(spec) // shares
    usual += -usual % job.game.players  # so that each seat has the gift as often
    games = job.games_for(options.games, options.precision, usual, _PAIRED_COST)
    baseline = job.plan([spec.label], games)
    plans = {_BASELINE: baseline}
    plans |= {name: trial.of(baseline) for name, trial in (sums | trials).items()}
    with job.open(plans):
        job.announce(
            games_of(plans), precision_note("Each change in win share", games, _PAIRED_COST)
        )
        job.play(_BASELINE, plans[_BASELINE], "No gift")
        for name, (given, number) in (sums | trials).items():
            job.play(name, plans[name], f"Round {number}, {given.name}")
        runs = dict(zip(job.runs, paired(job.runs.values()), strict=True))
        plain = runs[_BASELINE]

        def contents() -> Contents:
            gifts, curve = measure(plain, runs, trials, sums, declared.peers, margin)
            result = Valuation(
                agent=baseline.manifest.labels[0],
                players=job.game.players,
                games=plain.games,
                margin=margin,
                gifts=gifts,
                currency=declared.currency,
                sums=curve,
                repeated=plain is not plain.whole,
            )
            return page.contents(result)

        return job.report(contents, Report)
