"""How strong is an agent? A fixed protocol, so that any two ratings can be compared."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from experiments.questions.rate import page as text
from experiments.questions.rate.protocol import Protocol, protocol_of
from experiments.questions.shared.analysis import Analysis, LabOptions, precision_note
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.runner.plan import Plan, make_plan
from experiments.stats.means import Mean, sums_by
from experiments.store.folders import Folder
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec, Spec, parse_spec
from meeple_sim.errors import require, unknown
from meeple_sim.game import resolve_game

_FIXED = ("players", "rules", "overrides", "seed", "games", "precision")
_INSTEAD = "for other settings, use tournament"


def rate(
    game: str | Game,
    agent: Spec,
    *,
    threads: int | None = None,
    out: Folder | None = None,
    resume: bool = False,
    progress: bool | None = None,
    cluster: Any = None,
    **refused: object,
) -> Report:
    """Play `agent` against a table of each opponent, under the game's protocol.

    The options are `simulate`'s. Any that would change the protocol is `refused`.
    Table: ``rating``.
    """
    for name, value in refused.items():
        if name not in _FIXED:
            raise TypeError(
                unknown("argument", name, set(rate.__annotations__) - {"return", "refused"})
            )
        require(value is None, f"the protocol of a rating fixes its {name}; {_INSTEAD}")
    named = resolve_game(game)
    protocol = protocol_of(named)
    pinned = protocol.load(named.source)
    require(
        named == pinned or not isinstance(game, Game),
        f"a rating of {pinned.name} takes the shipped rules of edition {pinned.edition}, with "
        f"{pinned.players} players; pass the game's name, or {_INSTEAD}",
    )
    how = LabOptions(threads=threads, out=out, resume=resume, cluster=cluster)
    if progress is not None:  # otherwise, as for any analysis, a notebook shows it
        how["progress"] = progress
    job = Analysis("rate", pinned, protocol.seed, how, [agent])
    spec = parse_spec(agent)
    plans = {name: _plan(pinned, protocol, spec, name) for name in protocol.opponents}
    with job.open(plans, protocol=protocol.protocol):
        *_, strongest = plans
        games = plans[strongest].manifest.games
        note = precision_note(f"Its win share against {strongest}", games)
        job.announce(plans, note, members=False)
        runs = {name: job.play(name, plan, f"Against {name}") for name, plan in plans.items()}
        table = pd.DataFrame(_row(name, run) for name, run in runs.items())
        record = runs[strongest].manifest.agents[0].model_dump()
        return job.report(
            lambda: text.contents(spec.title, record, protocol.model_dump(), table), Report
        )


def _plan(game: Game, protocol: Protocol, agent: AgentSpec, opponent: str) -> Plan:
    """The agent takes each seat of each deal once."""
    rival = parse_spec(opponent)
    if rival.title == agent.title:  # or the run could not tell which seat is rated
        rival = replace(rival, name=f"rival {opponent}")
    line_up = [agent.label, *[rival.label] * (game.players - 1)]
    games = protocol.opponents[opponent].deals * game.players
    return make_plan(game, line_up, games, protocol.seed)


def _row(opponent: str, run: Run) -> dict[str, Any]:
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
    return {
        "opponent": opponent,
        "games": run.games,
        **win.share().columns("win"),
        **score.estimate().columns("score"),
        **lead.estimate().columns("lead"),
    }
