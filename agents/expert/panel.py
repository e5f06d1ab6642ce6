"""A panel's file: its members' weights, what they learnt, and the look-ahead that they use."""

import functools
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from agents.expert.network import (
    FIRST,
    OUTPUTS,
    Floats,
    Network,
    network_over,
    on_grid,
    padded,
    parameter_count,
)
from agents.expert.settings import (
    FIRST_LOOKAHEAD,
    MAX_MEMBERS,
    USUAL_LAMBDA,
    Hidden,
    LookaheadSettings,
    Share,
)
from agents.expert.valuation import STANDING
from agents.tensor_files import TensorHeader, Tensors
from meeple_sim import Game, MeepleError
from meeple_sim.agent.releases import SHIPPED, kept_folders
from meeple_sim.compiled import Float32, as_numpy, new_array
from meeple_sim.engine.variants import is_counter
from meeple_sim.errors import listing, quote, require
from meeple_sim.files import user_path
from meeple_sim.provenance import GameCode, require_plays, training_mismatch
from meeple_sim.rules.ranges import Ranges, cells_of, holds, is_range, labels_of, leaves
from meeple_sim.rules.rule_set import load_rules, parameters_of
from meeple_sim.rules.schema import between

FILE_NAME = "panel.safetensors"
_LAYER_NAMES = ("hidden.0", "hidden.1", "output")
_MAX_WEIGHT = 1e6  # three layers of them cannot overflow a float32


class Header(TensorHeader):
    KEY = "meeple_sim_expert"
    HOLDS = "panel from 'meeple train --agent expert'"

    format: int = 2
    game: str
    game_code: GameCode | None = None  # stored only if the game, or a house rule, is its user's
    rules_version: int
    players: list[int]
    traits: list[str]
    members: Annotated[int, between(1, MAX_MEMBERS)]
    hidden: Hidden
    games: int  # that each member has learnt from, under any rules
    seed: int
    rules: dict[str, Any]
    lookahead: LookaheadSettings
    td_lambda: Share  # with which it also goes on learning
    # The rules that are inputs too, after the standing. It has `learnt_ranges` if its games were
    # spread over them all, and not just perturbed now and then.
    ranges: dict[str, list[Any]] = Field(default={})
    learnt_ranges: bool = False

    @classmethod
    def fields_in(cls, metadata: Mapping[str, str]) -> dict[str, Any]:
        fields = super().fields_in(metadata)
        if fields["format"] == 1:
            lookahead = FIRST_LOOKAHEAD.model_dump()
            return fields | {"format": 2, "lookahead": lookahead, "td_lambda": USUAL_LAMBDA}
        return fields

    @model_validator(mode="after")
    def _check_ranges(self) -> "Header":
        for key, spread in self.ranges.items():
            if is_range(spread):
                is_sound = len(spread) == 2 and -np.inf < spread[0] < spread[1] < np.inf
                require(is_sound, f"the range of {quote(key)} must be a low and a higher number")
        return self


@dataclass(frozen=True)
class Panel:
    header: Header
    tensors: Tensors  # shaped as in ``torch.nn.Linear``, after an axis for the members
    unread: range = range(0)  # the traits that its game has appended since it was trained

    @property
    def widths(self) -> list[int]:
        return [len(self._inputs), *self.header.hidden]

    @property
    def _inputs(self) -> list[str]:
        return input_names(self.header.traits, self.header.ranges)

    def parameters(self, member: int) -> Floats:
        """As a kernel holds them."""
        parameters = new_array(Float32, parameter_count(self.widths))
        for name, view in named_views(parameters, self.widths):
            view[:] = self.tensors[name][member]
        return parameters

    def networks(self, game: Game) -> list[Network]:
        """Its members, as they play this game."""
        cells = cells_of(self.header.ranges, game.parameters)
        members = map(self.parameters, range(self.header.members))
        return [for_play(each, self.widths, cells) for each in members]

    def first(self, members: int) -> "Panel":
        """The panel of its first members alone."""
        header = self.header.model_copy(update={"members": members})
        tensors = {name: tensor[:members] for name, tensor in self.tensors.items()}
        return Panel(header, tensors, self.unread)

    def for_traits(self, game: Game) -> "Panel":
        """A game may have appended traits, or a house rule counters. Those get no weight."""
        known = self.header.traits
        is_own = {name: not is_counter(game.definition, name) for name in game.trait_names}
        own = [name for name in known if is_own.get(name, True)]
        can_grow = game.definition.agents.traits is not None or len(own) == sum(is_own.values())
        if known == game.trait_names or not can_grow or game.trait_names[: len(own)] != own:
            return self
        grown = self._reading(game.trait_names, self.header.ranges, {})
        return replace(grown, unread=range(len(own), sum(is_own.values())))

    def for_ranges(self, ranges: Ranges, game: Game) -> "Panel":
        """With these rules as inputs. Any others that were stay at their values in `game`.

        Where a range of numbers moves, it values the new ends as it did before.
        """
        moved: dict[str, Sequence[float]] = {}
        for key, old in self.header.ranges.items():
            ends = [game.parameters] * 2
            if key in ranges and is_range(old) and is_range(ranges[key]):
                ends = [{key: end} for end in ranges[key]]
            if ranges.get(key) != old:
                cells = zip(*(cells_of({key: old}, end) for end in ends), strict=True)
                moved |= dict(zip(_rule_inputs({key: old}), cells, strict=True))
        return self._reading(self.header.traits, ranges, moved)

    def rescaled(self, low: float, high: float) -> "Panel":
        """The same values, from inputs for the rules whose 0 and 1 were `low` and `high`."""
        header = self.header
        moved = dict.fromkeys(_rule_inputs(header.ranges), (low, high))
        return self._reading(header.traits, header.ranges, moved)

    def _reading(
        self, traits: list[str], ranges: Ranges, moved: Mapping[str, Sequence[float]]
    ) -> "Panel":
        """`moved` has, for some inputs, the old values that 0 and 1 now stand for."""
        first = _LAYER_NAMES[FIRST]
        weights = self.tensors[f"{first}.weight"]
        columns = dict(zip(self._inputs, np.moveaxis(weights, -1, 0), strict=True))
        bias = self.tensors[f"{first}.bias"].copy()
        for name, (low, high) in moved.items():
            bias += np.float32(low) * columns[name]
            columns[name] = np.float32(high - low) * columns[name]
        unused = np.zeros_like(bias)
        weights = np.stack([columns.get(name, unused) for name in input_names(traits, ranges)], -1)
        header = self.header.model_copy(update={"traits": traits, "ranges": dict(ranges)})
        return Panel(header, {**self.tensors, f"{first}.weight": weights, f"{first}.bias": bias})

    def mismatch(self, game: Game) -> str:
        """How `game` differs from what the members were trained on; empty if it does not."""
        header = self.header
        found = training_mismatch(header.game, header.game_code, header.rules, header.players, game)
        of_rules = found.startswith(("other rules", "edition")) and game.players in header.players
        return "" if of_rules and self._spans(game) else found

    def _spans(self, game: Game) -> bool:
        """Whether the rules differ from its own only within ranges that it has learnt."""
        header = self.header
        trained = load_rules(game.definition.rulebook, header.rules).config(game.players)
        then = dict(leaves(parameters_of(trained)))
        now = dict(leaves(game.parameters))
        return header.learnt_ranges and all(
            holds(header.ranges[key], now.get(key))
            if key in header.ranges
            else then.get(key) == now.get(key)
            for key in then | now
        )

    def to_bytes(self) -> bytes:
        return self.header.to_bytes(self.tensors)


def input_names(traits: Sequence[str], ranges: Ranges) -> list[str]:
    """The prefixes keep them apart, whatever a game calls its traits."""
    standing = [f"standing: {name}" for name in STANDING]
    return [*traits, *standing, *_rule_inputs(ranges)]


def _rule_inputs(ranges: Ranges) -> list[str]:
    return [f"rules: {label}" for label in labels_of(ranges)]


def for_play(parameters: Floats, widths: Sequence[int], cells: Sequence[float]) -> Network:
    """The last inputs are the rules' `cells`, which never change, so they go into the bias."""
    (_, weights), (_, bias), *_ = named_views(parameters, widths)
    for place, cell in enumerate(cells, widths[0] - len(cells)):
        bias += np.float32(cell) * weights[:, place]
    return on_grid(network_over(parameters, widths))


def named_views(parameters: Floats, widths: Sequence[int]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Live views of a network's weights and biases, without the padding."""
    layers = network_over(parameters, widths).layers
    sizes = [*widths, len(OUTPUTS)]
    shapes = zip(itertools.pairwise(sizes), padded(widths), strict=False)
    for name, layer, ((inputs, outputs), rows) in zip(_LAYER_NAMES, layers, shapes, strict=True):
        yield f"{name}.weight", as_numpy(layer.weights).reshape(rows, -1)[:inputs, :outputs].T
        yield f"{name}.bias", as_numpy(layer.bias)[:outputs]


def gather(members: Sequence[Floats], widths: Sequence[int]) -> Tensors:
    views = [dict(named_views(parameters, widths)) for parameters in members]
    stacks = {name: np.stack([each[name] for each in views]) for name in views[0]}
    return {name: np.ascontiguousarray(stack) for name, stack in stacks.items()}


def shipped_file(game: Game, name: str = SHIPPED) -> Path:
    """Where a game's package keeps the panel of this `name`, if it has one.

    Plain ``shipped`` is today's, but an earlier edition keeps the last that was shipped for it, or
    else has that of the next edition.
    """
    kept = {each: folder / FILE_NAME for each, folder in kept_folders(game).items()}
    if name != SHIPPED:
        names = listing([SHIPPED, *kept])
        require(name in kept, f"{game.title} keeps no panel {name}; it has {names}")
        return kept[name]
    for edition in game.definition.rulebook.editions[game.edition - 1 : -1]:
        for path in kept.values():
            if path.exists() and _edition_of(path) == edition:
                return path
    return game.definition.rules_file.with_name(FILE_NAME)


@functools.cache
def _edition_of(kept: Path) -> object:
    return read_panel(kept).header.rules.get("edition", 1)


def panel_file(path: str | os.PathLike[str]) -> Path:
    """A panel is named by its file, or by the folder that holds it."""
    return found / FILE_NAME if (found := user_path(path)).is_dir() else found


def read_panel(path: str | os.PathLike[str]) -> Panel:
    """A panel that is whole, for whichever game."""
    try:
        panel = Panel(*Header.read(panel_file(path)))
        _check_tensors(panel)
    except MeepleError as error:
        raise MeepleError(f"{panel_file(path)}: {error}") from None
    return panel


def load_panel(path: str | os.PathLike[str], game: Game) -> Panel:
    """A panel that can play `game`, though perhaps not well: see `Panel.mismatch`."""
    panel = read_panel(path).for_traits(game)
    where = panel_file(path)
    header = panel.header
    require_plays(f"{where}: plays", header.game, header.game_code, game)
    for then, now in itertools.zip_longest(header.traits, game.trait_names):
        require(
            then == now,
            f"{where}: reads the input {quote(then)} where these rules have {quote(now)}",
        )
    return panel


def _check_tensors(panel: Panel) -> None:
    blank = new_array(Float32, parameter_count(panel.widths))
    views = named_views(blank, panel.widths)
    expected = {name: (panel.header.members, *view.shape) for name, view in views}
    found = {name: tensor.shape for name, tensor in panel.tensors.items()}
    require(found == expected, f"its tensors must be {expected}")
    for name, tensor in panel.tensors.items():
        require(tensor.dtype == np.float32, f"{name} must be float32, not {tensor.dtype}")
        require(bool((abs(tensor) < _MAX_WEIGHT).all()), f"{name} holds a value that is no weight")
