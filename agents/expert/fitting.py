"""Fits the expert to one rule set or a range of them, once for all processes."""

import contextlib
import functools
import json
import logging
import os
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import filelock

import meeple_sim
from agents.expert import training
from agents.expert.learner import train_epoch
from agents.expert.lookahead import search_turn
from agents.expert.panel import Panel, read_panel, shipped_file
from agents.expert.rounds import train_panel
from agents.expert.selfplay import play_games
from agents.expert.settings import MAX_MEMBERS, Settings
from agents.expert.valuation import point_of
from meeple_sim import Game, MeepleError, cache
from meeple_sim.agent.fitting import Fit, digest_of, spooled
from meeple_sim.agent.releases import SHIPPED
from meeple_sim.compiled import Kernel, as_numpy, bytes_of
from meeple_sim.errors import checked_int
from meeple_sim.files import file_hash, read_file, write_atomically
from meeple_sim.provenance import code_of
from meeple_sim.rules.ranges import ranges_of

SEED = 1_000_003  # none that people pick, so that a member does not meet its first games again
FURTHER_SHARE = 1 / 16  # of a game's `expert_games`, for members that go on from the shipped panel
_MOST_SHARES = 16  # a range of rules gets one such share for each rule set, up to so many
# A range has more to learn than one rule set, and another strategy may win at one end of it.
_FOR_A_RANGE = {"further_rate": 0.003, "commitment": 0.1}
_SETTINGS = Settings.model_validate({"perturbed": 0})  # it is for these rules alone
_MAX_GAMES = 10**11
_NAME_DIGITS = 16
_log = logging.getLogger("meeple_sim")
# A sweep asks for the same one a thousand times.
_SHARED: "weakref.WeakKeyDictionary[Fit, PanelFitting | None]" = weakref.WeakKeyDictionary()


def _common_file(games: Sequence[Game], name: str) -> Path:
    """Editions that are compared must start alike, so all take the newest one's panel."""
    return shipped_file(max(games, key=lambda game: game.edition), name)


def shipped_panel(games: Sequence[Game], name: str = SHIPPED) -> Panel | None:
    """If the game has one, and it can read the positions of all these rule sets."""
    panel = read_panel(path) if (path := _common_file(games, name)).exists() else None
    reads = panel and all(panel.for_traits(it).header.traits == it.trait_names for it in games)
    return panel.for_traits(games[0]) if panel and reads else None


def fitting_for(played: Game, fit: Fit) -> "PanelFitting | None":
    """None where the shipped panel is to play."""
    if not fit.across:
        return _fitting([played], fit)
    if fit not in _SHARED:
        # In any order and however often they are given, the same rule sets get the same panel.
        distinct = {(it.edition, json.dumps(it.parameters)): it for it in fit.across}
        _SHARED[fit] = _fitting([distinct[key] for key in sorted(distinct, reverse=True)], fit)
    return _SHARED[fit]


def _fitting(learnt: Sequence[Game], fit: Fit) -> "PanelFitting | None":
    game = learnt[0]
    across = tuple(learnt) if len(learnt) > 1 else ()
    alike = [*learnt, *fit.compared_with]
    start = shipped_panel(alike, fit.shipped)
    members = _SETTINGS.members
    if fit.members is not None:
        members = checked_int("expert_members", fit.members, 1, MAX_MEMBERS)
        if start and members > start.header.members:
            start = None  # they must all be alike
    elif start:
        members = min(members, start.header.members)  # each costs a training
    share = FURTHER_SHARE * min(len(learnt), _MOST_SHARES) if start else 1
    games = max(round(game.definition.agents.expert_games * share), 1)
    if fit.games is not None:
        games = checked_int("expert_games", fit.games, 1, _MAX_GAMES)
    if start and not (any(map(start.mismatch, alike)) if fit.train is None else fit.train):
        return None
    start_file = _common_file(alike, fit.shipped) if start else None
    return PanelFitting(game, start_file, games, members, across)


@dataclass(frozen=True)
class PanelFitting:
    """The weights follow from these fields alone."""

    game: Game
    start_file: Path | None  # of the shipped panel that it goes on from
    games: int  # for each member
    members: int
    across: tuple[Game, ...] = ()  # the rule sets of a range, `game` among them
    _made: list[bytes] = field(default_factory=list, compare=False, repr=False)

    @functools.cached_property
    def record(self) -> dict[str, Any]:
        ranges = ranges_of(each.parameters for each in self.across)
        return ({"ranges": ranges} if ranges else {}) | {
            "members": self.members,
            "games": training.whole_rounds(_SETTINGS, self.games),
            "seed": SEED,
            "start": self.start_file and file_hash(self.start_file),
        }

    @functools.cached_property
    def name(self) -> str:
        game = self.game
        rules = (game.name, code_of(game), game.version, game.players, json.dumps(game.rules))
        others = [json.dumps(each.parameters) for each in self.across]
        return f"expert-{_digest(rules, self.record, *others)[:_NAME_DIGITS]}.safetensors"

    @property
    def untrained(self) -> bytes:
        return _untrained(self)

    def trained(self, threads: int | None, progress: bool, kept: Path | None = None) -> bytes:
        if kept and (content := _whole_panel(kept)):
            return content
        if not self._made:  # so that the runs of a range share one copy, even with no cache
            found = self._among(kept.parent) if kept else None
            self._made.append(found or self._from_cache(threads, progress))
        content = self._made[0]
        if kept:
            kept.parent.mkdir(exist_ok=True)
            write_atomically(kept, content)
        return content

    def _among(self, folder: Path) -> bytes | None:
        """Release 0.1.0 named its panels after their runs, and all runs of a job must play one."""
        for path in sorted(set(folder.glob("*.safetensors")) - set(folder.glob("expert-*"))):
            with contextlib.suppress(MeepleError):
                if self._is_like(read_panel(path)):
                    return read_file(path)
        return None

    def _is_like(self, panel: Panel) -> bool:
        own = read_panel(spooled(self.untrained)).header
        its = panel.header
        alike = (its.members, its.seed, its.ranges) == (own.members, own.seed, own.ranges)
        is_as_long = its.games == own.games + self.record["games"]
        return alike and is_as_long and not panel.mismatch(self.game)

    def _from_cache(self, threads: int | None, progress: bool) -> bytes:
        if (folder := cache.writable_folder()) is None:
            return self._train(None, threads, progress)
        path = folder / f"{cache.PANEL}{self._cache_key()}.safetensors"
        with _alone(Path(f"{path}.lock")):
            if content := _whole_panel(path):
                with contextlib.suppress(OSError):
                    os.utime(path)  # in use, so not to be pruned
                return content
            state = Path(f"{path}.checkpoint")
            content = self._train(state, threads, progress)
            write_atomically(path, content)
            state.unlink(missing_ok=True)
        return content

    def _train(self, state: Path | None, threads: int | None, progress: bool) -> bytes:
        _log.warning("%s", self._notice())
        begun = self._begin()
        train_panel(begun, "Training the expert", state, threads, progress)
        return begun.panel().to_bytes()

    def _notice(self) -> str:
        game = self.game
        if self.across:
            since = "" if self._start else ", from nothing"
            why = f"The expert first learns the whole range of rules that are varied{since}"
        elif self._start is None:
            why = f"{game.title} ships no such expert for these rules, so one is trained first"
        elif mismatch := self._start.mismatch(game):
            why = f"The shipped expert was trained for {mismatch}, so it learns these rules first"
        else:
            why = "Both sides of a comparison get the same training, so the expert trains first"
        size = f"{self.record['games']:,} games for each member of a panel of {self.members}"
        return f"{why}: {size}, with {game.players} players. It is kept for the next time."

    @functools.cached_property
    def _start(self) -> Panel | None:
        return read_panel(self.start_file).for_traits(self.game) if self.start_file else None

    def _begin(self) -> training.PanelTraining:
        changes = {"members": self.members, **(_FOR_A_RANGE if self.across else {})}
        settings = _SETTINGS.model_copy(update=changes)
        start = self._start and self._start.first(self.members)
        return training.PanelTraining([self.game], settings, self.games, SEED, start, self.across)

    def _cache_key(self) -> str:
        """It covers the code too, since a game's author edits the rules under one version."""
        game = self.game
        kernels: list[Kernel[...]] = [search_turn, play_games, train_epoch, *game.kernels.values()]
        return _digest(
            (self.name, meeple_sim.__version__, _SETTINGS),
            [file_hash(each) for each in sorted(Path(__file__).parent.glob("*.py"))],
            [kernel.code_digest for kernel in kernels],
            point_of(game),
            [_as_prepared(each) for each in self.across or [game]],
        )


def _as_prepared(game: Game) -> tuple[str, str]:
    return _digest(game.layout), digest_of(as_numpy(bytes_of(game.rules_record)).tobytes())


@functools.lru_cache(maxsize=8)
def _untrained(fitting: PanelFitting) -> bytes:
    """A sweep checks a thousand plans with one."""
    return fitting._begin().panel().to_bytes()


def _digest(*parts: object) -> str:
    return digest_of(repr(parts).encode())


def _whole_panel(path: Path) -> bytes | None:
    with contextlib.suppress(MeepleError):
        read_panel(path)
        return read_file(path)
    return None


@contextlib.contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Other processes wait, and then find the result. Where files have no locks, each trains."""
    lock = filelock.FileLock(path, fallback_to_soft=False)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(lock.acquire(blocking=False))
        except filelock.Timeout:
            _log.warning("Waiting for another process, which is training the same expert.")
            held.enter_context(lock.acquire())
        except OSError:
            pass
        yield
