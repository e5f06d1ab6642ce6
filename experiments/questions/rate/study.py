"""How strong is an agent? A fixed protocol, so that any two ratings can be compared."""

from dataclasses import replace

import numpy as np

from experiments.options import taking
from experiments.questions.rate import page
from experiments.questions.rate.options import FIXED, RateOptions
from experiments.questions.rate.protocol import Protocol, protocol_of
from experiments.questions.rate.result import Match, Rating
from experiments.questions.shared.analysis import Analysis, arguments_in, games_of, precision_note
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.runner.options import game_for
from experiments.runner.plan import Plan
from experiments.stats.means import Mean, sums_by
from experiments.store.folders import optional_folder
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec, parse_spec
from meeple_sim.errors import require

_INSTEAD = "for other settings, use tournament"


@taking(RateOptions)
def rate(options: RateOptions) -> Report:
    """Play an agent against each opponent in all the other seats, under the game's protocol.

    Table: ``rating``.
    """
    for name in FIXED:
        given = getattr(options, name)
        require(given is None, f"the protocol of a rating fixes its {name}; {_INSTEAD}")
    game = options.game
    named = game_for(options, [options.agent])
    folder = optional_folder(options.out, options.resume)
    begun = arguments_in(folder) if folder and options.resume else None
    protocol = protocol_of(named, (begun or {}).get("protocol"))
    pinned = protocol.load(named.source)
    newest = named.definition.rulebook.editions[-1]
    require(
        named.edition in (pinned.edition, newest),
        f"{named.name} has no protocol for edition {named.edition}; {_INSTEAD}",
    )
    require(
        named == pinned or not isinstance(game, Game),
        f"a rating of {pinned.name} takes the shipped rules of edition {pinned.edition}, with "
        f"{pinned.players} players; pass the game's name, or {_INSTEAD}",
    )
    job = Analysis("rate", replace(options, game=pinned), protocol.seed, [options.agent])
    job.fit = replace(job.fit, shipped=protocol.shipped(pinned))
    spec = parse_spec(options.agent)
    plans = {name: _plan(job, protocol, spec, name) for name in protocol.opponents}
    with job.open(plans, protocol=protocol.protocol):
        *_, strongest = plans
        games = plans[strongest].manifest.games
        note = precision_note(f"Its win share against {strongest}", games)
        job.announce(games_of(plans), note, members=False)
        runs = {name: job.play(name, plan, f"Against {name}") for name, plan in plans.items()}
        matches = [_match(name, run) for name, run in runs.items()]
        result = Rating(runs[strongest].manifest.agents[0], protocol, matches)
        return job.report(lambda: page.contents(result), Report)


def _plan(job: Analysis, protocol: Protocol, agent: AgentSpec, opponent: str) -> Plan:
    """The agent takes each seat of each deal once."""
    rival = parse_spec(opponent)
    if rival.title == agent.title:  # or the run could not tell which seat is rated
        rival = replace(rival, name=f"rival {opponent}")
    line_up = [agent.label, *[rival.label] * (job.game.players - 1)]
    games = protocol.opponents[opponent].deals * job.game.players
    return job.plan(line_up, games)


def _match(opponent: str, run: Run) -> Match:
    """The panel is part of the protocol, so the intervals count only the luck of the games."""
    win = Mean()
    score = Mean()
    lead = Mean()
    for rows in run.frames(["agent", "win", "score"]):
        rated = rows["agent"].cat.codes.to_numpy() == 0
        less_rivals = np.where(rated, 1, -1 / (run.manifest.players - 1))
        for mean, values in (
            (win, rows["win"] * rated),
            (score, rows["score"] * rated),
            (lead, rows["score"] * less_rivals),
        ):
            mean.add(sums_by(rows["deal"], values), sums_by(rows["deal"], rated))
    return Match(opponent, run.games, win.share(), score.estimate(), lead.estimate())
