"""A panel's file: its members' weights, and the rules and player counts that they learnt."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from agents.expert.network import (
    OUTPUTS,
    Floats,
    Network,
    network_over,
    on_grid,
    padded,
    parameter_count,
)
from agents.expert.settings import MAX_MEMBERS, Hidden
from agents.expert.valuation import STANDING
from agents.tensor_files import TensorHeader, Tensors
from meeple_sim import Game, MeepleError
from meeple_sim.compiled import Float32, as_numpy, new_array
from meeple_sim.engine.variants import is_counter
from meeple_sim.errors import quote, require
from meeple_sim.files import user_path
from meeple_sim.provenance import GameCode, require_plays, training_mismatch
from meeple_sim.rules.schema import between

FILE_NAME = "panel.safetensors"
_LAYER_NAMES = ("hidden.0", "hidden.1", "output")
_MAX_WEIGHT = 1e6  # three layers of them cannot overflow a float32


class Header(TensorHeader):
    KEY = "meeple_sim_expert"
    HOLDS = "panel from 'meeple train --agent expert'"

    format: int = 1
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


@dataclass(frozen=True)
class Panel:
    header: Header
    tensors: Tensors  # shaped as in ``torch.nn.Linear``, after an axis for the members

    @property
    def widths(self) -> list[int]:
        return [len(self.header.traits) + len(STANDING), *self.header.hidden]

    def parameters(self, member: int) -> Floats:
        """As a kernel holds them."""
        parameters = new_array(Float32, parameter_count(self.widths))
        for name, view in named_views(parameters, self.widths):
            view[:] = self.tensors[name][member]
        return parameters

    def networks(self) -> list[Network]:
        """Its members, as they play."""
        members = map(self.parameters, range(self.header.members))
        return [on_grid(network_over(each, self.widths)) for each in members]

    def first(self, members: int) -> "Panel":
        """The panel of its first members alone."""
        header = self.header.model_copy(update={"members": members})
        return Panel(header, {name: tensor[:members] for name, tensor in self.tensors.items()})

    def for_counters(self, game: Game) -> "Panel":
        """If a house rule's counters are all that it cannot read, it reads them with no weight."""
        known = len(self.header.traits)
        added = game.trait_names[known:]
        if not added or game.trait_names[:known] != self.header.traits:
            return self
        if not all(is_counter(game.definition, name) for name in added):
            return self
        first = f"{_LAYER_NAMES[0]}.weight"
        weights = np.insert(self.tensors[first], [known] * len(added), 0, axis=-1)
        header = self.header.model_copy(update={"traits": game.trait_names})
        return Panel(header, {**self.tensors, first: weights})

    def mismatch(self, game: Game) -> str:
        """How `game` differs from what the members were trained on; empty if it does not."""
        header = self.header
        return training_mismatch(header.game, header.game_code, header.rules, header.players, game)

    def to_bytes(self) -> bytes:
        return self.header.to_bytes(self.tensors)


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


def shipped_file(game: Game) -> Path:
    """Where a game's package keeps the panel for this edition, if it has one.

    An earlier edition's lies beside its rules file, under the same stem. One with no panel of its
    own has that of the next edition.
    """
    for rules_file in game.definition.earlier_editions[game.edition - 1 :]:
        if (path := rules_file.with_suffix(Path(FILE_NAME).suffix)).exists():
            return path
    return game.definition.rules_file.with_name(FILE_NAME)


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
    panel = read_panel(path).for_counters(game)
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
