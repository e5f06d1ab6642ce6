"""Trains a panel: each member by its own self-play, from its own seed."""

import itertools
import math
import threading
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from agents.expert import adam
from agents.expert.exploration import gifts_in_training, perturbations
from agents.expert.learner import Learner, new_learner, train_epoch
from agents.expert.network import Floats, Network
from agents.expert.panel import Header, Panel, for_play, gather, input_names, named_views
from agents.expert.samples import Sample
from agents.expert.selfplay import CHUNK_GAMES, SelfPlay, new_selfplay, play_games
from agents.expert.settings import (
    FIRST_STRAYING,
    FURTHER_STRAYING,
    USUAL_LAMBDA,
    LookaheadSettings,
    Settings,
)
from agents.expert.valuation import point_of
from agents.tensor_files import Tensors
from meeple_sim import Game
from meeple_sim.compiled import Bool, Float32, as_numpy, copy_into, derive, new_array
from meeple_sim.engine.chance import MAX_SEED, below, root_key, training_key, uniform
from meeple_sim.errors import announce, listing, require
from meeple_sim.provenance import code_of
from meeple_sim.rules.ranges import Ranges, cells_of, count_ends, labels_of, ranges_of

_WEIGHTS, _GAMES, _ORDER = range(3)
_PERTURBED, _RULES = range(-3, -1)  # beside a chunk's games, which count from 0
_GAINS = (0.7, 1.0, 0.1)  # on He's uniform initialisation, by layer
_RAMP = 0.02  # the part of a training over which the learning rate rises
_RULES_REACH = 12  # the length of a range's inputs at a corner, as one vector
_KEPT_SELFPLAYS = 8  # on each thread, since a range may have other actions in every rule set
_COUNTERS = ("steps", "beta_1_power", "beta_2_power")

S = TypeVar("S", bound=Settings)


class Played(NamedTuple):
    inputs: NDArray[np.float32]
    samples: NDArray[Any]


def whole_rounds(settings: Settings, games: int) -> int:
    """`games`, rounded up to those that a training plays."""
    in_round = math.ceil(settings.round_games / CHUNK_GAMES) * CHUNK_GAMES
    return math.ceil(games / in_round) * in_round


def going_on(settings: S, start: Panel | None) -> S:
    """With the size of `start`, unless they widen it, and its way of playing and learning."""
    usual: dict[str, Any] = {"lookahead": LookaheadSettings(), "td_lambda": USUAL_LAMBDA}
    usual |= FIRST_STRAYING if start is None else FURTHER_STRAYING
    size: dict[str, Any] = {}
    if start is not None:
        header = start.header
        usual["td_lambda"] = header.td_lambda
        if header.lookahead.version == usual["lookahead"].version:
            usual["lookahead"] = header.lookahead
        asked = settings.hidden if "hidden" in settings.model_fields_set else header.hidden
        size = {"members": header.members, "hidden": list(map(max, asked, header.hidden))}
    unset = {name: value for name, value in usual.items() if getattr(settings, name) is None}
    return settings.model_copy(update=size | unset)


class PanelTraining:
    """The weights follow from the arguments alone, on any CPU and any number of threads.

    `counts` are one rule set at each player count to be learnt, the usual one first.
    `games` are for each member. With `start`, its members go on learning.
    With `across`, the games are spread over those rule sets, whose differences become inputs.
    """

    def __init__(
        self,
        counts: Sequence[Game],
        settings: Settings,
        games: int,
        seed: int,
        start: Panel | None = None,
        across: Sequence[Game] = (),
    ) -> None:
        self.settings = settings = going_on(settings, start)
        self._game = counts[0]
        self._seed = seed
        self._perturbed = perturbations(self._game) if settings.perturbed and not across else []
        varied = across or [self._game, *self._perturbed]
        self._ranges = ranges_of(each.parameters for each in varied)
        self._across = _in_turn(across, self._ranges)
        self._start = start and start.for_ranges(self._ranges, self._game)
        self._reach = 0.0
        if self._start and across and self._ranges:
            # Steps are small, so inputs in [0, 1] would take most of a training to gain weight.
            self._reach = _RULES_REACH / math.sqrt(len(labels_of(self._ranges)))
            self._start = self._start.rescaled(0.5, 0.5 + 0.5 / self._reach)
        assert settings.lookahead
        self._lookahead = settings.lookahead
        self._schedule = _scheduled(counts, settings.schedule)
        self._widths = [len(input_names(self._game.trait_names, self._ranges)), *settings.hidden]
        self._chunks = math.ceil(settings.round_games / CHUNK_GAMES)
        self.round_games = self._chunks * CHUNK_GAMES
        self.games = whole_rounds(settings, games)
        self.rounds = self.games // self.round_games
        self.rounds_done = 0
        self._keys = [training_key(root_key(seed), each) for each in range(settings.members)]
        self._learners = [self._new_learner(member) for member in range(settings.members)]
        self._thread = threading.local()
        self.stop = new_array(Bool, 1)  # once item 0 is set, the round in play may be abandoned

    def play_round(self, pool: Executor) -> float:
        """Every member plays fresh games and learns from them. Returns the error, in points."""
        members = range(self.settings.members)
        chunks = self._chunks
        played = list(pool.map(self._play, itertools.product(members, range(chunks))))
        by_member = (played[member * chunks : (member + 1) * chunks] for member in members)
        errors = list(pool.map(self._learn, members, by_member))
        self.rounds_done += 1
        return float(np.sqrt(np.mean(errors))) / point_of(self._game)

    def panel(self) -> Panel:
        game = self._game
        settings = self.settings
        assert settings.td_lambda is not None
        before = self._start.header.games if self._start else 0
        header = Header(
            game=game.name,
            game_code=code_of(game),
            rules_version=game.version,
            players=sorted({each.players for each in self._schedule}),
            traits=game.trait_names,
            games=before + self.rounds_done * self.round_games,
            seed=self._seed,
            rules=game.rules,
            members=settings.members,
            hidden=settings.hidden,
            lookahead=self._lookahead,
            td_lambda=settings.td_lambda,
            ranges=self._ranges,
            learnt_ranges=bool(self._across),
        )
        panel = Panel(header, gather([each.parameters for each in self._learners], self._widths))
        return panel.rescaled(-self._reach, self._reach) if self._reach else panel

    def checkpoint(self) -> dict[str, NDArray[Any]]:
        """All that the next round depends on."""
        learners = self._learners
        return {
            "rounds": np.array([self.rounds_done]),
            **{
                name: np.stack([_arrays(it)[name] for it in learners])
                for name in _arrays(learners[0])
            },
            **{name: np.array([getattr(it, name) for it in learners]) for name in _COUNTERS},
        }

    def restore(self, saved: Tensors) -> None:
        if adam.is_adams(saved):
            self._restore_weights(saved)
            return
        forms = [
            {name: (each.shape, each.dtype) for name, each in tensors.items()}
            for tensors in (saved, self.checkpoint())
        ]
        require(forms[0] == forms[1], "is no checkpoint of this training")
        self.rounds_done = int(saved["rounds"][0])
        for member, learner in enumerate(self._learners):
            for name, array in _arrays(learner).items():
                array[:] = saved[name][member]
            for name in _COUNTERS:
                setattr(learner, name, saved[name][member].item())

    def _restore_weights(self, saved: Tensors) -> None:
        members = [learner.parameters for learner in self._learners]
        adam.take_weights(saved, members, self._widths, len(self._game.trait_names))
        self.rounds_done = int(saved["rounds"][0])
        if left := (self.rounds - self.rounds_done) * self.round_games:
            announce(
                "Release 0.1.0 began this training. It goes on from its weights by today's "
                f"method, for the last {left:,} games."
            )

    def holds(self, panel: Panel) -> bool:
        """Whether those are its weights, though they may lack inputs that it gives no weight."""
        own = self.panel().tensors
        theirs = panel.for_ranges(self._ranges, self._game).tensors
        return all(np.array_equal(own[name], theirs[name]) for name in own)

    def _new_learner(self, member: int) -> Learner:
        learner = new_learner(self._widths, self.settings.batch_size)
        _initialise(learner.parameters, self._widths, derive(self._keys[member], _WEIGHTS))
        if self._start is not None:
            _inherit(learner.parameters, self._widths, self._start, member)
        return learner

    def _play(self, task: tuple[int, int]) -> Played:
        member, chunk = task
        number = self.rounds_done * self._chunks + chunk
        key = derive(derive(self._keys[member], _GAMES), number)
        game = self._rules_for(number, key)
        selfplay = self._selfplay(game)
        cells = self._cells(game)
        parameters = new_array(Float32, len(self._learners[member].parameters))
        copy_into(parameters, self._learners[member].parameters)
        count = self._play_chunk(game, selfplay, for_play(parameters, self._widths, cells), key)
        samples = selfplay.samples
        inputs = as_numpy(samples.inputs).reshape(len(samples.rows), -1)[:count].copy()
        inputs[:, self._widths[0] - len(cells) : self._widths[0]] = cells
        return Played(inputs.ravel(), as_numpy(samples.rows[:count]).copy())

    def _cells(self, game: Game) -> list[float]:
        """The inputs for its rules. While a range is learnt, they run from `-_reach` to that."""
        cells = cells_of(self._ranges, game.parameters)
        return [self._reach * (2 * cell - 1) for cell in cells] if self._reach else cells

    def _rules_for(self, number: int, key: int) -> Game:
        if self._across:
            return self._across[number % len(self._across)]
        game = self._schedule[number % len(self._schedule)]
        perturbs = game is self._game and uniform(derive(key, _PERTURBED)) < self.settings.perturbed
        others = self._perturbed if perturbs else []
        return others[below(derive(key, _RULES), len(others))] if others else game

    def _play_chunk(self, game: Game, selfplay: SelfPlay, network: Network, key: int) -> int:
        """Fill `selfplay` with the samples of CHUNK_GAMES games, and count them."""
        share = self._heuristic_share() if game.definition.agents.heuristic else 0.0
        return play_games(selfplay, network, share, key)

    def _heuristic_share(self) -> float:
        """Rivals who play otherwise leave room for strategies that self-play would crowd out."""
        settings = self.settings
        progress = self.rounds_done / self.rounds
        if self._start is not None:
            return settings.heuristic_share
        if progress < settings.warm_up:
            return 1.0
        first, last = settings.first_heuristic_share, settings.heuristic_share
        return first + progress * (last - first)

    def _selfplay(self, game: Game) -> SelfPlay:
        """Rule sets with the same actions and gifts share one, on each thread."""
        kept: dict[object, SelfPlay] = vars(self._thread).setdefault("kept", {})
        layout = game.layout
        gifts = gifts_in_training(game, self.settings)
        names = (layout.actions, layout.labels, layout.refusals, layout.routine)
        key = (game.players, *map(tuple, names), *((it.thing, it.amount) for it in gifts))
        if key not in kept:
            if len(kept) == _KEPT_SELFPLAYS:
                del kept[next(iter(kept))]
            # More games teach more than the same time spent on replies.
            plain = {"beam": self.settings.beam, "finalists": 1}
            lookahead = self._lookahead.model_copy(update=plain)
            longest = max(each.layout.max_steps for each in (game, *self._across, *self._perturbed))
            kept[key] = new_selfplay(game, self._widths, self.settings, lookahead, longest)
        kept[key].search.valuer.engine = game.engine
        return kept[key]

    def _learn(self, member: int, played: Sequence[Played]) -> float:
        settings = self.settings
        learner = self._learners[member]
        inputs = new_array(Float32, sum(len(each.inputs) for each in played))
        samples = new_array(Sample, sum(len(each.samples) for each in played))
        np.concatenate([each.inputs for each in played], out=as_numpy(inputs))
        np.concatenate([each.samples for each in played], out=as_numpy(samples))
        progress = (self.rounds_done + 0.5) / self.rounds
        peak = settings.learning_rate if self._start is None else settings.further_rate
        rate = peak * min(progress / _RAMP, 1.0) * (1 - progress)
        key = derive(derive(self._keys[member], _ORDER), self.rounds_done)
        order = new_array(int, len(samples))
        learner.squared_error = 0.0
        learner.seen = 0
        for epoch in range(settings.epochs):
            train_epoch(learner, inputs, samples, order, rate, derive(key, epoch))
        require(math.isfinite(learner.squared_error), "the training diverged; lower learning_rate")
        return learner.squared_error / max(learner.seen, 1)


def _scheduled(counts: Sequence[Game], schedule: Sequence[int] | None) -> list[Game]:
    """The counts in the order that they take turns. By default the first has every other turn."""
    if schedule is None:
        return [each for other in counts[1:] for each in (counts[0], other)] or [*counts]
    by_players = {each.players: each for each in counts}
    require(
        set(schedule) == set(by_players),
        f"schedule must hold each player count that is trained, {listing(sorted(by_players))}, "
        "and no other",
    )
    return [by_players[players] for players in schedule]


def _in_turn(across: Sequence[Game], ranges: Ranges) -> list[Game]:
    """In an order in which a round meets unlike ones.

    A rule set comes once more for each range that it ends, where it has fewer neighbours to learn
    from.
    """
    turns = [game for game in across for _ in range(1 + count_ends(ranges, game.parameters))]
    order = sorted(range(len(turns)), key=lambda place: derive(_RULES, place))
    return [turns[place] for place in order]


def _arrays(learner: Learner) -> dict[str, NDArray[np.float32]]:
    optimisers = enumerate(learner.optimisers)
    memories = {f"optimiser.{layer}": as_numpy(each.memory) for layer, each in optimisers}
    return {"parameters": as_numpy(learner.parameters), **memories}


def _initialise(parameters: Floats, widths: Sequence[int], key: int) -> None:
    rng = np.random.default_rng(key & MAX_SEED)
    weights = (view for _, view in named_views(parameters, widths) if view.ndim == 2)
    for matrix, gain in zip(weights, _GAINS, strict=True):
        matrix[:] = (2 * rng.random(matrix.shape) - 1) * gain * math.sqrt(6 / matrix.shape[1])


def _inherit(parameters: Floats, widths: Sequence[int], start: Panel, member: int) -> None:
    """Any further units feed none of the old ones, so the network's values are unchanged."""
    for name, view in named_views(parameters, widths):
        old = start.tensors[name][member]
        view[: len(old)] = 0
        view[tuple(map(slice, old.shape))] = old
