"""Do the agents play like your people? Each agent plays the games that they played."""

from dataclasses import replace
from pathlib import Path

from experiments.options import taking
from experiments.questions.playtests import measuring, page
from experiments.questions.playtests.headings import Headings, say
from experiments.questions.playtests.options import USUAL_GAMES, PlaytestsOptions
from experiments.questions.playtests.records import PERSON, Lineup, Playtests
from experiments.questions.playtests.saved_games import read_saved_games
from experiments.questions.playtests.score_sheet import read_score_sheet
from experiments.questions.shared.analysis import Analysis, checked_tolerance
from experiments.questions.shared.commands import command
from experiments.questions.shared.counts import at_count
from experiments.questions.shared.options import USUAL_AGENT
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.runner.options import listed
from experiments.runner.plan import Plan, make_plan
from meeple_sim.agent.specs import AgentSpec, parse_spec
from meeple_sim.errors import announce, checked_int, require
from meeple_sim.files import user_path
from meeple_sim.rules.schema import distinct

_FEWEST_GAMES = 20
_MOST_GAMES = 100_000  # which are held in memory


@taking(PlaytestsOptions)
def playtests(options: PlaytestsOptions) -> Report | Path:
    """Say which agent people's games are most like, where they differ, and whether shares fit.

    Tables: ``agents``, ``measures``, ``shares``, and ``playtests``, which is the sheet as it was
    understood. With `template` it only writes an empty sheet, and returns that file's path.
    """
    given = [] if options.agents is None else listed(options.agents)
    job = Analysis("playtests", options, options.seed, given, solo=True)
    path = user_path(options.sheet)
    if options.template:
        Headings(job.game).write_template(path)
        announce(say("template_written", path))
        return path
    usual = dict.fromkeys([USUAL_AGENT, job.quick_agent, "random"])
    specs = [parse_spec(agent) for agent in given or usual]
    distinct("agents", (spec.title for spec in specs))
    tolerance = checked_tolerance(options.tolerance)
    read = read_saved_games if path.is_dir() else read_score_sheet
    played = _with_players(read(path, job.game), options.players)
    for note in played.notes:
        announce(note)
    lineups = [game.lineup for game in played.games]
    job.game = at_count(job.game, len(max(lineups, key=lineups.count)))
    cases = [(spec, lineup) for lineup in sorted(set(lineups)) for spec in specs]
    plans = {
        f"games-{number}": _plan(job, *case, options.games) for number, case in enumerate(cases)
    }
    with job.open(plans):
        job.announce({name: plan.manifest.games for name, plan in plans.items()}, "")
        runs: dict[str, dict[Lineup, Run]] = {spec.title: {} for spec in specs}
        for (spec, lineup), (name, plan) in zip(cases, plans.items(), strict=True):
            runs[spec.title][lineup] = job.play(name, plan, f"{len(lineup)} players, {spec.title}")
        result = measuring.compare(job.game, played, runs, tolerance, job.seed)
        nearest = next(spec for spec in specs if spec.title == result.agents[0].agent)
        balance = command("balance", job.game, options.rules, agent=nearest.label)
        return job.report(lambda: page.contents(result, balance), Report)


def _with_players(played: Playtests, players: int | None) -> Playtests:
    kept = [game for game in played.games if players in (None, game.players)]
    require(bool(kept), f"none of these games has {players} players")
    return replace(played, games=kept)


def _plan(job: Analysis, spec: AgentSpec, lineup: Lineup, games: int | None) -> Plan:
    """The agent takes the people's seats, against any agents that they faced."""
    seated = [spec if who == PERSON else parse_spec(who) for who in lineup]
    if games is None:
        games = min(USUAL_GAMES, *map(job.usual_games, seated))
    else:
        games = checked_int("games", games, _FEWEST_GAMES, _MOST_GAMES)
    game = at_count(job.game, len(lineup))
    labels = [each.label for each in seated]
    return make_plan(game, labels, games, job.seed, rotate=False, fit=job.fit, home="..")
