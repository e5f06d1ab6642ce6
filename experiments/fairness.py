"""Does any seat have an advantage? Self-play at several levels of skill, and a verdict."""

import contextlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import meeple_sim
from experiments import findings, scheduling, store, verdicts
from experiments.cluster import connected
from experiments.highlights import PAGES, Highlight, find_highlights
from experiments.intervals import CONFIDENCE, corrected
from experiments.manifest import FILE_NAME
from experiments.pages import render_page
from experiments.plan import Plan, listed, make_plan
from experiments.replay_page import write_page
from experiments.run import Run
from experiments.simulation import Execution, Folder, execute, out_folder, resolve_game
from experiments.study import Level, Match, Study
from meeple_sim import Game, MeepleError
from meeple_sim.agent import parse_spec
from meeple_sim.errors import checked_number
from meeple_sim.files import write_atomically
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import distinct

SUMMARY_FORMAT = 1
SUMMARY, REPORT = "summary.json", "report.html"

SEARCH_LEVEL = "mcts:sims=32"
FAST_GAMES = 40_000
MATCH_GAMES = 120  # whole deals for two to six players


class Balance:
    """The outcome of `balance`."""

    def __init__(self, study: Study, path: Path | None) -> None:
        self._study = study
        self.path = path

    @property
    def verdict(self) -> str | None:
        """The strongest agent's: "unfair", "fair" or "undecided". None with one player."""
        return self._study.levels[0].verdict

    @property
    def findings(self) -> list[str]:
        """What was found, in plain sentences."""
        return [
            findings.headline(self._study),
            *findings.details(self._study),
            *findings.caveats(self._study),
        ]

    @property
    def seats(self) -> pd.DataFrame:
        """One row for each agent and seat, the strongest agent first."""
        levels = self._study.levels
        return pd.DataFrame(
            {"agent": level.agent, **row} for level in levels for row in level.rows()
        )

    @property
    def runs(self) -> dict[str, Run]:
        """Each agent's self-play."""
        return {level.agent: level.run for level in self._study.levels}

    def to_dict(self) -> dict[str, Any]:
        """The contents of ``summary.json``."""
        study, game = self._study, self._study.game
        summary: dict[str, Any] = _finite(
            {
                "format": SUMMARY_FORMAT,
                "package_version": meeple_sim.__version__,
                "game": game.name,
                "rules_version": game.version,
                "players": game.players,
                "seed": study.seed,
                "tolerance": study.tolerance,
                "confidence": CONFIDENCE,
                "verdict": self.verdict,
                "findings": self.findings,
                "levels": [level.to_dict() for level in study.levels],
                "matches": [match.to_dict() for match in study.matches],
                "rule_changes": game.rule_changes,
                "stand_ins": game.stand_ins,
            }
        )
        return summary

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return self._report([])

    def _report(self, highlights: list[Highlight]) -> str:
        from experiments import plots  # matplotlib is slow to import

        study = self._study
        return render_page(
            "balance.html",
            study=study,
            game=study.game,
            findings=findings,
            plots=plots,
            highlights=highlights,
        )

    def _write(self, folder: Path) -> None:
        summary = json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
        write_atomically(folder / SUMMARY, f"{summary}\n".encode())
        several = self._study.game.players > 1
        highlights = find_highlights(self._study.levels[0].run) if several else []
        for highlight in highlights:
            write_page(highlight.replay, folder / highlight.file_name)
        write_atomically(folder / REPORT, self._report(highlights).encode())

    def __repr__(self) -> str:
        return f"<Balance: {findings.headline(self._study)}>"


def balance(
    game: str | Game,
    agents: str | Sequence[str] | None = None,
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
    """Test whether any seat has an advantage.

    Each of `agents` is a level of skill that fills every seat; list them from weak to strong. Each
    plays `games` games, or enough for 95% intervals of ±`precision` points of win share. A seat
    within `tolerance` points of an even share is fair. `out` gets the runs, a report and a summary.
    """
    loaded = resolve_game(game, players, rules, overrides)
    tolerance = checked_number("tolerance", tolerance, 0.01, 50) / 100
    if precision is not None:
        if games is not None:
            raise MeepleError("give the number of games or the precision, not both")
        games = verdicts.games_for_precision(checked_number("precision", precision, 0.01, 50) / 100)
    plans = _plan_levels(loaded, agents, games, seed)
    seed = plans[0].manifest.seed  # as a plain int
    folder, threads = out_folder(out, resume), scheduling.thread_count(threads)
    with connected(cluster) as client, store.owning(folder) if folder else contextlib.nullcontext():
        player = _Player(folder, Execution(threads, resume, progress, client))
        player.check_folder(plans)
        confidence = corrected(verdicts.comparisons(loaded.players) * len(plans))
        levels = [
            player.level(number, plan, tolerance, confidence) for number, plan in enumerate(plans)
        ]
        ranked, matches = _rank(loaded, levels, seed, player)
        result = Balance(Study(loaded, seed, tolerance, ranked, matches), folder)
        if folder:
            result._write(folder)
    return result


def _plan_levels(
    game: Game, agents: str | Sequence[str] | None, games: int | None, seed: int
) -> list[Plan]:
    if agents is None:
        agents = ["random", *(["heuristic"] if game.definition.heuristic else []), SEARCH_LEVEL]
    specs = [parse_spec(agent) for agent in listed(agents)]
    distinct("agents", (spec.label for spec in specs))
    plans = []
    for spec in specs:
        slow = spec.definition.searches  # so its games are few, and recorded to spare a replay
        usual = game.definition.search_games if slow else FAST_GAMES
        plans.append(
            make_plan(game, [spec.label], usual if games is None else games, seed, record=slow)
        )
    return plans


@dataclass(frozen=True)
class _Player:
    """Plays the runs of one study, each into a folder of its own."""

    folder: Path | None
    execution: Execution

    def check_folder(self, plans: list[Plan]) -> None:
        """Refuse before any game is played."""
        if self.folder is None:
            return
        stored = sorted(path.name for path in self.folder.glob("level-*"))
        if not (self.execution.resume and store.FIRST_LEVEL in stored):
            store.refuse_to_overwrite(self.folder, SUMMARY, REPORT, FILE_NAME, *PAGES, *stored)
        if len(stored) > len(plans):
            raise MeepleError(
                f"cannot resume {self.folder} with fewer agents than its {len(stored)}"
            )
        for number, plan in enumerate(plans):
            if (self.folder / f"level-{number}" / FILE_NAME).exists():
                store.check_resumable(self.folder / f"level-{number}", plan.manifest)

    def play(self, name: str, plan: Plan, title: str) -> Run:
        return execute(plan, self.folder / name if self.folder else None, self.execution, title)

    def level(self, number: int, plan: Plan, tolerance: float, confidence: float) -> Level:
        (agent,) = plan.agents
        run = self.play(f"level-{number}", plan, agent)
        seats = list(run._tally("seat").values())
        shares = [seat.win for seat in seats]
        judgement = verdicts.judge(shares, tolerance, confidence) if len(seats) > 1 else None
        return Level(agent, run, seats, confidence, judgement)


def _rank(
    game: Game, levels: list[Level], seed: int, player: _Player
) -> tuple[list[Level], list[Match]]:
    """The strongest level first. Each in turn takes the lead if it wins an even share or more."""
    if game.players == 1:
        return sorted(levels, key=lambda level: -level.seats[0].score.value), []
    ranked, matches = levels[:1], []
    for number, level in enumerate(levels[1:], 1):
        holder = ranked[0].agent
        line_up = [level.agent, *[holder] * (game.players - 1)]
        plan = make_plan(game, line_up, min(level.run.games, MATCH_GAMES), seed)
        run = player.play(f"match-{number}", plan, f"{level.agent} against {holder}")
        matches.append(Match(level.agent, holder, run._tally("agent")[level.agent]))
        weaker = matches[-1].tally.win.value < 1 / game.players
        ranked.insert(1 if weaker else 0, level)
    return ranked, matches


def _finite(value: Any) -> Any:
    """JSON has no infinity, which is the bound of a score after one game."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and math.isinf(value) else value
