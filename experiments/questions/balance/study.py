"""Is it fair? Self-play at several levels of skill, and a verdict on seats and dealt factors."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.options import taking
from experiments.questions.balance import habits, tension, why
from experiments.questions.balance import page as text
from experiments.questions.balance.highlights import PAGES, find_highlights
from experiments.questions.balance.options import BalanceByPlayersOptions, BalanceOptions
from experiments.questions.balance.page import overview, tables
from experiments.questions.balance.page.study import Level, Match, Study
from experiments.questions.shared.analysis import (
    Analysis,
    checked_tolerance,
    games_of,
    keeps_actions,
    precision_note,
)
from experiments.questions.shared.components import usage_in
from experiments.questions.shared.factors import comparisons, factors, split
from experiments.questions.shared.options import USUAL_AGENT
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.replay import write_replay_page
from experiments.results.report import REPORT, Report
from experiments.results.review import review, usual_games
from experiments.results.run import Run
from experiments.runner.options import Agents, listed
from experiments.runner.plan import Plan
from experiments.stats.estimate import bonferroni
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import Spec, check_names, parse_spec
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.schema import distinct

EXPERT_SCALE = 1.5  # it has one run of the expert, where other analyses have several
MATCH_GAMES = 120  # whole deals for two to six players


class Balance(Report):
    """The outcome of `balance`."""

    study: Study

    @property
    def verdict(self) -> str | None:
        """On the seats, by the strongest agent: "unfair", "fair" or "undecided". None if alone."""
        return self.study.levels[0].seats.verdict

    @property
    def seats(self) -> pd.DataFrame:
        """One row for each agent and seat, the strongest agent first."""
        return tables.seats(self.study)

    @property
    def factors(self) -> pd.DataFrame:
        """Likewise for each level of each dealt factor."""
        return tables.factors(self.study)


@taking(BalanceOptions)
def balance(options: BalanceOptions) -> Balance:
    """Test whether any seat or dealt factor has an advantage, and describe how games are won.

    With several numbers of players, it is `balance_by_players`.
    """
    if isinstance(options.players, str | Sequence):
        return _by_players(options)
    job = Analysis("balance", options, options.seed, _named(options.agents), solo=True)
    part = _PlayerCount(job, options)
    with job.open(part.plans, PAGES):
        job.announce(part.games(), part.precision_note())
        return part.run([part])


@taking(BalanceByPlayersOptions)
def balance_by_players(options: BalanceByPlayersOptions) -> Balance:
    """`balance` at each of several numbers of players; by default, all that the rules seat.

    Tables: ``verdicts``, ``seats`` and ``factors``.
    """
    return _by_players(options)


def _by_players(options: BalanceOptions) -> Balance:
    game = options.game
    if isinstance(game, Game):
        raise MeepleError("a loaded game has its players; pass its name to vary them")
    every = options.players in (None, "all")
    counts: Any = find_game(game).player_counts if every else options.players
    valid = isinstance(counts, Sequence) and not isinstance(counts, str) and len(counts) > 0
    require(valid, f"players must be a list, not {quote(counts)}")
    distinct("players", counts)
    largest = replace(options, players=counts[-1])
    job = Analysis("balance_by_players", largest, options.seed, _named(options.agents), solo=True)
    parts = {}
    plans = dict[str, Plan]()
    games = dict[str, int]()
    edition = StoredVersion(job.game.version, "the study", binding=True)
    for count in job.game.player_counts if every else counts:
        name = f"players-{count}"
        own = replace(options, players=count, out=job.folder / name if job.folder else None)
        part = _PlayerCount(Analysis("balance", own, own.seed, (), edition, solo=True), own)
        parts[name] = part
        plans |= {f"{name}/{run}": plan for run, plan in part.plans.items()}
        games |= {f"{name}/{run}": size for run, size in part.games().items()}
    family = list(parts.values())
    studies = {}
    with job.open(plans, list(parts)), contextlib.ExitStack() as opened:
        for part in family:
            opened.enter_context(part.job.open(part.plans, PAGES))
        job.announce(games, family[0].precision_note())
        for name, part in parts.items():
            studies[name] = part.run(family).study
            job.runs |= {f"{name}/{key}": run for key, run in part.job.runs.items()}
        page = REPORT if job.folder else None
        return job.report(lambda: overview.contents(studies, page), Balance)


def _named(agents: Agents | None) -> list[Spec]:
    return [] if agents is None else listed(agents)


class _PlayerCount:
    """The study at one player count."""

    def __init__(self, job: Analysis, options: BalanceOptions) -> None:
        self.job = job
        self._tolerance = checked_tolerance(options.tolerance)
        self._expert_leads = options.agents is None
        agents = [job.quick_agent, USUAL_AGENT] if options.agents is None else options.agents
        specs = [parse_spec(agent) for agent in listed(agents)]
        distinct("agents", (spec.label for spec in specs))
        check_names(specs)
        self._specs = {spec.title: spec.label for spec in specs}
        self.plans: dict[str, Plan] = {}
        for number, spec in enumerate(specs):
            usual = job.usual_games(spec, EXPERT_SCALE)
            count = job.games_for(options.games, options.precision, usual)
            plan = job.plan([spec.label], count, record=keeps_actions(spec))
            self.plans[f"level-{number}"] = plan
        self._names = dict(zip(self._specs, self.plans, strict=True))

    def games(self) -> dict[str, int]:
        """By run, with each level's first match."""
        games = games_of(self.plans)
        if self.job.game.players > 1:
            for number, name in list(enumerate(self.plans))[1:]:
                games[f"match-{number}"] = min(games[name], MATCH_GAMES)
        return games

    def precision_note(self) -> str:
        manifests = [plan.manifest for plan in self.plans.values() if self.job.game.players > 1]
        return " ".join(
            precision_note(f"With {each.labels[0]}, a seat's win share", each.games)
            for each in manifests
        )

    def comparisons(self, by_seat: bool) -> int:
        """How many intervals its verdicts rest on: those on the seats, or all the others."""
        game = self.job.game
        each = sum(comparisons(game, by) for by in (["seat"] if by_seat else factors(game)))
        return each * len(self.plans) if game.players > 1 else 0

    def run(self, family: Sequence["_PlayerCount"]) -> Balance:
        """The verdicts of all in `family` hold together."""
        job = self.job
        game = self.job.game
        levels = []
        for agent, name in self._names.items():
            run = job.play(name, self.plans[name], agent)
            splits = {}
            for by in ("seat", *factors(game)):
                confidence = bonferroni(sum(each.comparisons(by == "seat") for each in family))
                splits[by] = split(game, run, by, self._tolerance, confidence)
            levels.append(Level(agent, run.games, name if job.folder else None, splits))
        study = Study(game, *self._rank(levels))
        runs = {level.agent: job.runs[self._names[level.agent]] for level in study.levels}
        result = Balance("balance", game, job.seed, runs, job.folder, lambda: self._contents(study))
        result.study = study
        return job.file(result, functools.partial(self._to_watch, runs[study.levels[0].agent]))

    def _to_watch(self, run: Run, folder: Path) -> list[Section]:
        with self.job.doing("Drawing games to watch"):
            return _games_to_watch(run, folder)

    def _contents(self, study: Study) -> Contents:
        game = study.game
        play = {}
        traffic = None
        for level in study.levels if game.players > 1 else ():
            name = self._names[level.agent]
            with self.job.doing(f"Reviewing {level.agent}"):
                seen = review(run := self.job.runs[name], usual_games(run.manifest))
                play[level.agent] = habits.tables(game, seen) | tension.tables(seen, game.players)
                play[level.agent]["gaps"] = why.gaps(seen, level.splits.values())
                play[level.agent]["components"] = usage_in(seen)
                traffic = traffic or seen.traffic()
        return text.contents(study, play, traffic)

    def _rank(self, levels: list[Level]) -> tuple[list[Level], list[Match]]:
        """The strongest level first. Each meets those before it, until it wins an even share."""
        game = self.job.game
        if game.players == 1:
            return sorted(levels, key=lambda level: -level.seats.tallies[0].score.value), []
        ranked = levels[:1]
        matches = []
        for number, level in enumerate(levels[1:], 1):
            place = 0
            for holder in ranked:
                name = f"match-{number}-{place}" if place else f"match-{number}"
                matches.append(self._match(name, level, holder.agent))
                win = matches[-1].tally.win
                even = 1 / game.players
                # So short a match may overrule the usual order only if it is clear.
                if (win.high if self._expert_leads else win.value) >= even:
                    break
                place += 1
            ranked.insert(place, level)
        return ranked, matches

    def _match_plan(self, agent: str, holder: str) -> Plan:
        job = self.job
        games = min(self.plans[self._names[agent]].manifest.games, MATCH_GAMES)
        line_up = [self._specs[agent], *[self._specs[holder]] * (job.game.players - 1)]
        return job.plan(line_up, games)

    def _match(self, name: str, level: Level, holder: str) -> Match:
        plan = self._match_plan(level.agent, holder)
        run = self.job.play(name, plan, f"{level.agent} against {holder}")
        return Match(level.agent, holder, run.tally("agent")[level.agent])


def _games_to_watch(run: Run, folder: Path) -> list[Section]:
    highlights = find_highlights(run) if run.manifest.players > 1 else []
    for highlight in highlights:
        write_replay_page(highlight.replay.to_html(), folder / highlight.file_name)
    links = {highlight.file_name: highlight.text for highlight in highlights}
    note = f"Played by {wording.agent(run.manifest.labels[0])}. The pages lie beside this report."
    return [Section("Games to watch", links=links, note=note)] if links else []
