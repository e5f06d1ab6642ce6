"""Is it fair? Self-play by agents of different skill, and a verdict on seats and dealt factors."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.options import taking
from experiments.questions.balance import page, search_check
from experiments.questions.balance.highlights import PAGES, games_to_watch
from experiments.questions.balance.measuring import measure
from experiments.questions.balance.options import BalanceByPlayersOptions, BalanceOptions
from experiments.questions.balance.result import (
    Match,
    SelfPlay,
    Study,
    overall_verdict,
    share_tables,
    tables_by_players,
)
from experiments.questions.balance.search_check import Search
from experiments.questions.shared.analysis import (
    Analysis,
    checked_tolerance,
    games_of,
    precision_note,
)
from experiments.questions.shared.factors import comparisons, cost_of, factors, split
from experiments.questions.shared.options import USUAL_AGENT
from experiments.report.contents import Contents, Section, Tables
from experiments.results.report import REPORT, Report
from experiments.results.review import review, usual_games
from experiments.results.run import Run
from experiments.runner.options import Agents, listed
from experiments.runner.plan import Plan
from experiments.stats.estimate import bonferroni
from experiments.store.manifest import Manifest
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import AgentSpec, Spec, check_names, parse_spec
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import quote, require
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.schema import distinct

MATCH_GAMES = 120  # whole deals for two to six players
_FIRST_SCALE = 1.5  # times `study_games`, which the expert played by default in release 0.1.0


class Balance(Report):
    """The outcome of `balance`, at one number of players or at several."""

    def __init__(
        self,
        job: Analysis,
        runs: Mapping[str, Run],
        studies: Sequence[Study],
        shares: Tables,
        contents: Callable[[], Contents],
    ) -> None:
        super().__init__(job.name, job.game, job.seed, runs, job.folder, contents)
        self._studies = studies
        self._shares = shares

    @property
    def verdict(self) -> str | None:
        """The worst of the strongest agent's, on the seats and on every dealt factor.

        It is "unfair" if any is; else "undecided" if any is; else "fair". It covers every number
        of players that was studied, and is None for one player alone.
        """
        return overall_verdict(self._studies)

    @property
    def seats(self) -> pd.DataFrame:
        """One row for each agent and seat, the strongest agent first.

        With several numbers of players, a first column, ``players``, tells them apart.
        """
        return self._shares["seats"].copy()

    @property
    def factors(self) -> pd.DataFrame:
        """As `seats`, for each level of each dealt factor."""
        return self._shares["factors"].copy()


@taking(BalanceOptions)
def balance(options: BalanceOptions) -> Balance:
    """Test whether any seat or dealt factor has an advantage, and describe how games are won.

    The expert plays some of its deals again with search, and the answer says whether that agrees.
    With several numbers of players, it is `balance_by_players`.
    """
    if isinstance(options.players, str | Sequence):
        return _by_players(options)
    job = Analysis("balance", options, options.seed, _named(options.agents), solo=True)
    part = _PlayerCount(job, options, _search(job, options))
    with part.open():
        job.announce(part.games(), part.precision_note())
        return part.report(part.play([part]))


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
    search = _search(job, options)
    parts = {}
    plans = dict[str, Plan]()
    games = dict[str, int]()
    edition = StoredVersion(job.game.version, "the study", binding=True)
    for count in job.game.player_counts if every else counts:
        name = f"players-{count}"
        own = replace(options, players=count, out=job.folder / name if job.folder else None)
        at_count = Analysis("balance", own, own.seed, (), edition, solo=True)
        at_count.fit = job.fit
        part = _PlayerCount(at_count, own, search)
        parts[name] = part
        plans |= {f"{name}/{run}": plan for run, plan in part.plans.items()}
        games |= {f"{name}/{run}": size for run, size in part.games().items()}
    family = list(parts.values())
    studies = {}
    with contextlib.ExitStack() as opened:
        opened.enter_context(job.open(plans, list(parts), **search_check.arguments(search)))
        for part in family:
            opened.enter_context(part.open())
        job.announce(games, family[0].precision_note())
        for name, part in parts.items():
            studies[name] = part.play(family)
            part.report(studies[name])
            job.runs |= {f"{name}/{key}": run for key, run in part.job.runs.items()}
        found = list(studies.values())
        contents = functools.partial(page.by_players, studies, REPORT if job.folder else None)
        return job.file(Balance(job, job.runs, found, tables_by_players(found), contents))


def _named(agents: Agents | None) -> list[Spec]:
    return [] if agents is None else listed(agents)


def _specs(job: Analysis, options: BalanceOptions) -> list[AgentSpec]:
    agents = [job.quick_agent, USUAL_AGENT] if options.agents is None else options.agents
    specs = [parse_spec(agent) for agent in listed(agents)]
    distinct("agents", (spec.label for spec in specs))
    check_names(specs)
    return specs


def _games(job: Analysis, options: BalanceOptions, spec: AgentSpec) -> int:
    cost = 1.0 if options.by is None else cost_of(job.game, options.by)
    return job.games_for(options.games, options.precision, _usual_games(job, spec), cost)


def _usual_games(job: Analysis, spec: AgentSpec) -> int:
    """A study that was begun at the first release's usual size keeps that."""
    usual = job.usual_games(spec)
    if not (spec.has_members and job.folder and job.execution.resume):
        return usual
    first = round(_FIRST_SCALE * usual)
    begun = map(Manifest.read, job.folder.glob(f"level-*/{Manifest.FILE}"))
    return first if any(each.games == first for each in begun) else usual


def _search(job: Analysis, options: BalanceOptions) -> Search | None:
    """The check, which has one size at every player count."""
    specs = _specs(job, options)
    expert = search_check.expert_among(specs)
    spec = expert or specs[0]
    games = _games(job, options, spec)
    return search_check.sized(job, options, expert, games, job.usual_games(spec))


class _PlayerCount:
    """The study at one player count."""

    def __init__(self, job: Analysis, options: BalanceOptions, search: Search | None) -> None:
        self.job = job
        self._tolerance = checked_tolerance(options.tolerance)
        self._options = options
        self._search = search if job.game.players > 1 else None
        specs = _specs(job, options)
        self._specs = {spec.title: spec for spec in specs}
        self.plans: dict[str, Plan] = {}
        for number, spec in enumerate(specs):
            plan = job.plan([spec.label], _games(job, options, spec))
            self.plans[f"level-{number}"] = plan
        self._names = dict(zip(self._specs, self.plans, strict=True))
        if self._search:
            label = self._search.spec.label
            self.plans[search_check.RUN] = job.plan([label], self._search.games)

    def open(self) -> contextlib.AbstractContextManager[None]:
        return self.job.open(self.plans, PAGES, **search_check.arguments(self._search))

    def games(self) -> dict[str, int]:
        """By run, with each agent's first match."""
        games = games_of(self.plans)
        if self.job.game.players > 1:
            for number, name in list(enumerate(self._names.values()))[1:]:
                games[f"match-{number}"] = min(games[name], MATCH_GAMES)
        return games

    def precision_note(self) -> str:
        if self.job.game.players == 1:
            return ""
        manifests = [self.plans[name].manifest for name in self._names.values()]
        said = [
            precision_note(f"With {each.labels[0]}, a seat's win share", each.games)
            for each in manifests
        ]
        if self._search:
            said.insert(0, f"The check by search has {self._search.games:,} slower games.")
        return " ".join(said)

    def comparisons(self, by_seat: bool) -> int:
        """How many intervals its verdicts rest on: those on the seats, or all the others."""
        game = self.job.game
        each = sum(comparisons(game, by) for by in (["seat"] if by_seat else factors(game)))
        return each * len(self._names) if game.players > 1 else 0

    def play(self, family: Sequence["_PlayerCount"]) -> Study:
        """The verdicts of all in `family` hold together."""
        job = self.job
        played = []
        for agent, name in self._names.items():
            run = job.play(name, self.plans[name], agent)
            splits = {}
            for by in ("seat", *factors(job.game)):
                confidence = bonferroni(sum(each.comparisons(by == "seat") for each in family))
                splits[by] = split(job.game, run, by, self._tolerance, confidence)
            folder = name if job.folder else None
            repeats = run is not run.whole
            asked = self._options.by
            played.append(SelfPlay(self._specs[agent], run.games, splits, folder, repeats, asked))
        study = Study(job.game, self._options, *self._rank(played))
        if not self._search:
            return study
        name = search_check.RUN
        searched = job.play(name, self.plans[name], self._search.spec.label)
        plain = job.runs[self._names[study.lead.agent]]
        return replace(study, check=search_check.check(study.lead, plain, searched, len(family)))

    def report(self, study: Study) -> Balance:
        job = self.job
        runs = {each.agent: job.runs[self._names[each.agent]] for each in study.self_plays}
        if study.check:
            runs[study.check.agent] = job.runs[search_check.RUN]

        def contents() -> Contents:
            plays = {}
            traffic = None
            for each in study.self_plays if job.game.players > 1 else ():
                run = runs[each.agent]
                with job.doing(f"Reviewing {each.agent}"):
                    seen = review(run, usual_games(run.manifest))
                    plays[each.agent] = measure(seen, each.splits.values())
                    traffic = traffic or seen.traffic()
            return page.contents(study, plays, traffic)

        def to_watch(folder: Path) -> list[Section]:
            with job.doing("Drawing games to watch"):
                return games_to_watch(runs[study.lead.agent], folder)

        return job.file(Balance(job, runs, [study], share_tables(study), contents), to_watch)

    def _rank(self, played: list[SelfPlay]) -> tuple[list[SelfPlay], list[Match]]:
        """The strongest agent first. Each meets those before it, until it wins an even share."""
        players = self.job.game.players
        if players == 1:
            return sorted(played, key=lambda each: -each.seats.tallies[0].score.value), []
        ranked = played[:1]
        matches = []
        for number, challenger in enumerate(played[1:], 1):
            place = 0
            for holder in ranked:
                name = f"match-{number}-{place}" if place else f"match-{number}"
                matches.append(self._match(name, challenger, holder))
                win = matches[-1].tally.win
                # So short a match may overrule the usual order only if it is clear.
                if (win.high if self._options.agents is None else win.value) >= 1 / players:
                    break
                place += 1
            ranked.insert(place, challenger)
        return ranked, matches

    def _match(self, name: str, challenger: SelfPlay, holder: SelfPlay) -> Match:
        job = self.job
        agent = challenger.agent
        games = min(self.plans[self._names[agent]].manifest.games, MATCH_GAMES)
        line_up = [challenger.spec.label, *[holder.spec.label] * (job.game.players - 1)]
        run = job.play(name, job.plan(line_up, games), f"{agent} against {holder.agent}")
        return Match(agent, holder.agent, run.tally("agent")[agent])
