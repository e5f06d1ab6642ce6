"""Is it fair? Self-play at several levels of skill, and a verdict on seats and dealt factors."""

import contextlib
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from agents.expert.agent import EXPERT
from experiments.questions.balance import costs, habits, tension, why
from experiments.questions.balance import page as text
from experiments.questions.balance.highlights import PAGES, find_highlights
from experiments.questions.balance.page import overview, tables
from experiments.questions.balance.page.study import Level, Match, Study
from experiments.questions.shared.analysis import (
    Analysis,
    LabOptions,
    checked_tolerance,
    precision_note,
)
from experiments.questions.shared.components import usage_in
from experiments.questions.shared.defaults import USUAL_AGENT
from experiments.questions.shared.factors import comparisons, factors, split
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.replay import write_replay_page
from experiments.results.report import REPORT, Report
from experiments.results.review import review, usual_games
from experiments.results.run import Run
from experiments.runner.options import Agents, CommonOptions, listed
from experiments.runner.plan import Plan, make_plan
from experiments.stats.estimate import bonferroni
from experiments.store.folders import Folder
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, check_names, parse_spec
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.schema import distinct

FORMER_SEARCH = "mcts:sims=32"
EXPERT_SCALE = 1.5  # it has one run of the expert, where other analyses have several
MATCH_GAMES = 120  # whole deals for two to six players
_WATCHING = "games to watch"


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


def balance(
    game: str | Game,
    agents: Agents | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[LabOptions],
) -> Balance:
    """Test whether any seat or dealt factor has an advantage, and describe how games are won.

    Each of `agents` is a level of skill that fills every seat; by default the heuristic and the
    expert. Each plays `games` games, or enough for 95% intervals of ±`precision` percentage points.
    A seat within `tolerance` of an even share is fair. `out` gets the runs, a report and a summary.

    `options` are `simulate`'s: players, rules, overrides, threads, out, resume, progress, cluster.
    `expert_games` and `expert_members` size any training that the expert needs first.
    """
    job = Analysis("balance", game, seed, options, _named(agents), solo=True)
    part = _PlayerCount(job, agents, games, precision, tolerance)
    with job.open(part.plans, PAGES):
        job.announce(part.expected(), part.precision_note())
        return part.run([part])


def balance_by_players(
    game: str,
    agents: Agents | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    players: Sequence[int] | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    out: Folder | None = None,
    expert_games: int | None = None,
    expert_members: int | None = None,
    **options: Unpack[CommonOptions],
) -> Report:
    """`balance` at each of these player counts; by default, all that the rules seat.

    It takes the same options. Tables: ``verdicts``, ``seats`` and ``factors``.
    """
    require(not isinstance(game, Game), "a loaded game has its players; pass its name to vary them")
    counts = find_game(game).player_counts if players is None else players
    valid = isinstance(counts, Sequence) and len(counts) > 0
    require(valid, f"players must be a list, not {quote(counts)}")
    distinct("players", counts)
    shared: LabOptions = {
        "players": counts[-1],
        "out": out,
        "expert_games": expert_games,
        "expert_members": expert_members,
        **options,
    }
    job = Analysis("balance_by_players", game, seed, shared, _named(agents), solo=True)
    parts = {}
    plans = dict[str, Plan]()
    edition = StoredVersion(job.game.version, "the study", binding=True)
    for count in job.game.player_counts if players is None else counts:
        name = f"players-{count}"
        folder = job.folder / name if job.folder else None
        own_options = shared | {"players": count, "out": folder}
        own = Analysis(
            "balance", game, seed, own_options, (), edition, True, job.agenda.within(name)
        )
        own.predates_expert = job.predates_expert
        parts[name] = _PlayerCount(own, agents, games, precision, tolerance)
        plans |= {f"{name}/{run}": plan for run, plan in parts[name].plans.items()}
    family = list(parts.values())
    studies = {}
    with job.open(plans, list(parts)), contextlib.ExitStack() as opened:
        for part in family:
            opened.enter_context(part.job.open(part.plans, PAGES))
            part.job.panels.announce()
        runs = {f"{name}/{run}": it for name in parts for run, it in parts[name].expected().items()}
        job.announce(runs, family[0].precision_note())
        for name, part in parts.items():
            studies[name] = part.run(family).study
            job.runs |= {f"{name}/{key}": run for key, run in part.job.runs.items()}
        page = REPORT if job.folder else None
        return job.report(lambda: overview.contents(studies, page), Report)


def _named(agents: Agents | None) -> list[Spec]:
    return [] if agents is None else listed(agents)


class _PlayerCount:
    """The study at one player count."""

    def __init__(
        self,
        job: Analysis,
        agents: Agents | None,
        games: int | None,
        precision: float | None,
        tolerance: float,
    ) -> None:
        self.job = job
        self._tolerance = checked_tolerance(tolerance)
        game = job.game
        self._expert_leads = agents is None and not job.predates_expert
        if self._expert_leads:
            agents = [job.quick_agent, USUAL_AGENT]
        elif agents is None:
            agents = list(dict.fromkeys(["random", job.quick_agent, FORMER_SEARCH]))
        specs = [parse_spec(agent) for agent in listed(agents)]
        distinct("agents", (spec.label for spec in specs))
        check_names(specs)
        self._specs = {spec.title: spec.label for spec in specs}
        self.plans: dict[str, Plan] = {}
        for number, spec in enumerate(specs):
            usual = job.usual_games(spec, EXPERT_SCALE)
            count = job.games_for(games, precision, usual)
            panel = job.panel_for([spec.label])
            # A slow agent's actions are kept, to spare playing its games again for the review.
            record = spec.searches or spec.definition is EXPERT
            plan = make_plan(game, [spec.label], count, job.seed, record=record, panel=panel)
            self.plans[f"level-{number}"] = plan
        self._names = dict(zip(self._specs, self.plans, strict=True))

    def expected(self) -> dict[str, Plan]:
        """Its runs, with each level's first match. It also tells the job what follows them."""
        job = self.job
        first, *others = self._names
        job.expect_report(costs.plots(job.game, len(self.plans)))
        if job.game.players == 1:
            return self.plans
        for name, plan in self.plans.items():
            cost = functools.partial(costs.review_seconds, job, plan, usual_games(plan.manifest))
            job.expect(f"review-{name}", cost)
        if job.folder:
            job.expect(_WATCHING, lambda: costs.watching_seconds(job, [*self.plans.values()][-1]))
        matches = {f"match-{n}": self._match_plan(it, first) for n, it in enumerate(others, 1)}
        return self.plans | matches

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
        with self.job.doing(_WATCHING, "Drawing games to watch"):
            return _games_to_watch(run, folder)

    def _contents(self, study: Study) -> Contents:
        game = study.game
        play = {}
        traffic = None
        for level in study.levels if game.players > 1 else ():
            name = self._names[level.agent]
            with self.job.doing(f"review-{name}", f"Reviewing {level.agent}"):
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
        return make_plan(job.game, line_up, games, job.seed, panel=job.panel_for(line_up))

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
