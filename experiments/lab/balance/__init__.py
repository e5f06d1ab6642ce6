"""Is it fair? Self-play at several levels of skill, and a verdict on seats and dealt factors."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.lab.analysis import Lab, Options, checked_tolerance, games_for, promise
from experiments.lab.balance.highlights import PAGES, find_highlights
from experiments.report import balance as balance_report
from experiments.report.balance.study import Level, Match, Study, split
from experiments.report.replay import write_page
from experiments.results.report import REPORT, Report, Section
from experiments.results.simulate import Folder
from experiments.runner.plan import Plan, listed, make_plan
from experiments.stats import verdicts
from experiments.stats.means import corrected
from experiments.stats.spread import factors, levels_of
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import distinct

SEARCH_LEVEL = "mcts:sims=32"
MATCH_GAMES = 120  # whole deals for two to six players

Agents = Spec | Sequence[Spec] | None


class Balance(Report):
    """The outcome of `balance`."""

    def __init__(self, study: Study, seed: int, path: Path | None) -> None:
        runs = {level.agent: level.run for level in study.levels}
        super().__init__(
            "balance", study.game, seed, runs, path, lambda: balance_report.contents(study)
        )
        self._study = study

    @property
    def verdict(self) -> str | None:
        """On the seats, by the strongest agent: "unfair", "fair" or "undecided". None if alone."""
        return self._study.levels[0].seats.verdict

    @property
    def seats(self) -> pd.DataFrame:
        """One row for each agent and seat, the strongest agent first."""
        return balance_report.seats_table(self._study)

    @property
    def factors(self) -> pd.DataFrame:
        """Likewise for each level of each dealt factor."""
        return balance_report.factors_table(self._study)


def balance(
    game: str | Game,
    agents: Agents = None,
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    tolerance: float = 2.0,
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: Folder = None,
    resume: bool = False,
    progress: bool = False,
    cluster: Any = None,
) -> Balance:
    """Test whether any seat or dealt factor has an advantage, and describe how games are won.

    Each of `agents` is a level of skill that fills every seat; list them from weak to strong. Each
    plays `games` games, or enough for 95% intervals of ±`precision` points of win share. A seat
    within `tolerance` points of an even share is fair. `out` gets the runs, a report and a summary.
    """
    options = Options(
        players=players,
        rules=rules,
        overrides=overrides,
        threads=threads,
        out=out,
        resume=resume,
        progress=progress,
        cluster=cluster,
    )
    job = _Job(Lab("balance", game, seed, options), agents, games, precision, tolerance)
    with job.lab.open(job.plans, PAGES):
        job.lab.announce(list(job.plans.values()), job.promise())
        return job.run([job])


def balance_by_players(
    game: str,
    agents: Agents = None,
    games: int | None = None,
    seed: int = 0,
    *,
    players: Sequence[int] | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Any,
) -> Report:
    """`balance` at each of these player counts; by default, all. It takes the same options.

    Tables: ``verdicts``, ``seats`` and ``factors``.
    """
    require(not isinstance(game, Game), "a loaded game has its players; pass its name to vary them")
    counts = find_game(game).player_counts if players is None else players
    require(
        isinstance(counts, Sequence) and len(counts) > 0,
        f"players must be a list, not {quote(counts)}",
    )
    distinct("players", counts)
    shared: Any = options
    lab, jobs = Lab("balance_by_players", game, seed, shared | {"players": counts[-1]}), {}
    for count in counts:
        name = f"players-{count}"
        own = shared | {"players": count, "out": lab.folder / name if lab.folder else None}
        jobs[name] = _Job(Lab("balance", game, seed, own), agents, games, precision, tolerance)
    plans = {f"{name}/{run}": plan for name, job in jobs.items() for run, plan in job.plans.items()}
    with lab.open(plans, list(jobs)), contextlib.ExitStack() as opened:
        for job in jobs.values():
            opened.enter_context(job.lab.open(job.plans, PAGES))
        lab.announce(list(plans.values()), next(iter(jobs.values())).promise())
        studies = {name: job.run(list(jobs.values()))._study for name, job in jobs.items()}
        lab.runs = {
            f"{name}/{key}": run for name in jobs for key, run in jobs[name].lab.runs.items()
        }
        page = REPORT if lab.folder else None
        return lab.report(lambda: balance_report.overview(studies, page), Report)


class _Job:
    """A study at one player count."""

    def __init__(
        self, lab: Lab, agents: Agents, games: int | None, precision: float | None, tolerance: float
    ) -> None:
        self.lab, self._tolerance, game = lab, checked_tolerance(tolerance), lab.game
        if agents is None:
            agents = ["random", *(["heuristic"] if game.definition.heuristic else []), SEARCH_LEVEL]
        specs = [parse_spec(agent) for agent in listed(agents)]
        distinct("agents", (spec.label for spec in specs))
        self.plans = {
            f"level-{number}": make_plan(
                game,
                [spec.label],
                games_for(games, precision, lab.usual_games([spec])),
                lab.seed,
                record=spec.definition.searches,  # to spare playing its games again
            )
            for number, spec in enumerate(specs)
        }

    def promise(self) -> str:
        if self.lab.game.players == 1:
            return ""
        return " ".join(
            promise(f"With {plan.manifest.labels[0]}, a seat's win share", plan.manifest.games)
            for plan in self.plans.values()
        )

    def intervals(self, by_seat: bool) -> int:
        """How many its verdicts rest on."""
        game = self.lab.game
        levels = sum(len(levels_of(game, factor)) for factor in factors(game))
        each = verdicts.comparisons(game.players) if by_seat else levels
        return each * len(self.plans) if game.players > 1 else 0

    def run(self, family: Sequence["_Job"]) -> Balance:
        """The verdicts of all jobs in `family` hold together."""
        lab, game = self.lab, self.lab.game
        confidence = {
            by: corrected(max(sum(job.intervals(by == "seat") for job in family), 1))
            for by in ("seat", *factors(game))
        }
        levels = [self._level(name, plan, confidence) for name, plan in self.plans.items()]
        result = Balance(Study(game, *self._rank(levels)), lab.seed, lab.folder)
        if lab.folder:
            result._write(lab.folder, _games_to_watch(result._study, lab.folder))
        return result

    def _level(self, name: str, plan: Plan, confidence: dict[str, float]) -> Level:
        (agent,), game = plan.agents, self.lab.game
        run = self.lab.play(name, plan, agent)
        splits = {by: split(game, run, by, self._tolerance, confidence[by]) for by in confidence}
        return Level(agent, plan, run, splits)

    def _rank(self, levels: list[Level]) -> tuple[list[Level], list[Match]]:
        """The strongest level first. Each in turn takes the lead if it wins an even share."""
        game = self.lab.game
        if game.players == 1:
            return sorted(levels, key=lambda level: -level.seats.tallies[0].score.value), []
        ranked, matches = levels[:1], []
        for number, level in enumerate(levels[1:], 1):
            holder = ranked[0].agent
            line_up = [level.agent, *[holder] * (game.players - 1)]
            plan = make_plan(game, line_up, min(level.run.games, MATCH_GAMES), self.lab.seed)
            run = self.lab.play(f"match-{number}", plan, f"{level.agent} against {holder}")
            matches.append(Match(level.agent, holder, run._tally("agent")[level.agent]))
            weaker = matches[-1].tally.win.value < 1 / game.players
            ranked.insert(1 if weaker else 0, level)
        return ranked, matches


def _games_to_watch(study: Study, folder: Path) -> list[Section]:
    best = study.levels[0]
    highlights = find_highlights(best.run) if study.game.players > 1 else []
    for highlight in highlights:
        write_page(highlight.replay, folder / highlight.file_name)
    links = {highlight.file_name: highlight.text for highlight in highlights}
    note = f"Played by {best.agent}. The pages lie beside this report."
    return [Section("Games to watch", links=links, note=note)] if links else []
