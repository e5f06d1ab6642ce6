"""Weights files, which say what game, rules and layout their network was made for."""

import contextlib
import itertools
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.neural.effects import output_groups
from agents.tensor_files import TensorHeader, Tensors
from meeple_sim import Game, MeepleError
from meeple_sim.errors import quote, require
from meeple_sim.files import user_path
from meeple_sim.provenance import GameCode, code_of, require_plays, training_mismatch
from meeple_sim.rules.editions import StoredVersion

_MAX_SUM = 1e25  # with room to spare in a float32
_SECTOR = bytes(512)  # of zeros, as a failed copy or disk leaves them
_UNKNOWN_RULES = "rules that its file does not record"
PARTS = ("weight", "bias")


class _Header(TensorHeader):
    KEY = "meeple_sim"
    HOLDS = "weights from 'meeple train'"
    CHECKSUM_SINCE = 2

    format: int = 3
    game: str
    game_code: GameCode | None = None  # stored only if the game, or a house rule, is its user's
    rules_version: int
    players: int
    features: dict[str, list[int]]  # the shape of each
    feature_order: list[str]  # since JSON need not keep the order of keys
    actions: list[str]
    rules: dict[str, Any] | None = None  # that it learnt; formats 1 and 2 have none

    @classmethod
    def fields_in(cls, metadata: Mapping[str, str]) -> dict[str, Any]:
        fields = super().fields_in(metadata)
        if fields["format"] in (1, 2):
            fields["feature_order"] = list(fields["features"])
        return fields

    def shapes(self) -> list[tuple[str, list[int] | None]]:
        return [(name, self.features.get(name)) for name in self.feature_order]


def _header(game: Game) -> _Header:
    return _Header(
        game=game.name,
        game_code=code_of(game),
        rules_version=game.version,
        players=game.players,
        features=game.feature_shapes,
        feature_order=list(game.feature_shapes),
        actions=list(game.action_names),
        rules=game.rules,
    )


def to_bytes(tensors: Tensors, game: Game) -> bytes:
    return _header(game).to_bytes(tensors)


def hidden_layers(tensors: Tensors) -> list[str]:
    names = (f"hidden.{number}" for number in itertools.count())
    return list(itertools.takewhile(lambda name: f"{name}.weight" in tensors, names))


def load_weights(path: str | os.PathLike[str], game: Game, transfer: bool = False) -> Tensors:
    """The tensors of a file, once it is known that a kernel can run them on `game`.

    Unless `transfer` is set, they must have learnt its rules too.
    """
    tensors, learnt = _load(path, game)
    # Where nothing says what they learnt, it is taken to be the shipped rules.
    fits = not learnt or (learnt == _UNKNOWN_RULES and not game.rule_changes)
    require(
        fits or transfer,
        f"{path}: was trained for {learnt}, and may play these badly; train weights for these "
        "rules, or add the option transfer=true to play it as it is",
    )
    return tensors


def mismatch(path: str, game: Game) -> str:
    """What the weights were trained for, if not `game`."""
    return _load(path, game)[1]


def _load(path: str | os.PathLike[str], game: Game) -> tuple[Tensors, str]:
    try:
        header, tensors = _Header.read(path)
        _check_header(header, game)
        _check_tensors(tensors, game)
        if header.format < header.CHECKSUM_SINCE:
            _check_not_zeroed(tensors)
        recorded = header.rules or _rules_of_training(path, header)
        found = training_mismatch(
            header.game, header.game_code, recorded or game.rules, [header.players], game
        )
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None
    return tensors, found or ("" if recorded else _UNKNOWN_RULES)


def _rules_of_training(path: str | os.PathLike[str], header: _Header) -> dict[str, Any] | None:
    """Weights of formats 1 and 2 left their rules to the folder in which they were trained."""
    folder = user_path(path).resolve().parent
    folder = folder.parent if folder.name == "checkpoints" else folder
    with contextlib.suppress(OSError, KeyError, TypeError, ValueError):
        training = json.loads((folder / "training.json").read_bytes())
        if (training["game"], training["rules_version"]) == (header.game, header.rules_version):
            return dict(training["rules"])
    return None


def stored_version(path: str) -> StoredVersion | None:
    """None for a file that is at fault, which `load_weights` will explain."""
    with contextlib.suppress(MeepleError):
        return StoredVersion(_Header.read(path)[0].rules_version, path)
    return None


def _check_header(theirs: _Header, game: Game) -> None:
    ours = _header(game)
    require_plays("these weights play", theirs.game, theirs.game_code, game)
    game.require_version(theirs.rules_version, "these weights are")
    require(
        theirs.players == ours.players,
        f"these weights are for {theirs.players} players, not {ours.players}",
    )
    layouts: dict[str, tuple[Any, Any]] = {
        "observation layout": (theirs.shapes(), ours.shapes()),
        "set of actions": (theirs.actions, ours.actions),
    }
    for what, both in layouts.items():
        for then, now in itertools.zip_longest(*both):
            require(
                then == now,
                f"these weights are for another {what}: they have {quote(then)} "
                f"where these rules have {quote(now)}",
            )


def _check_tensors(tensors: Tensors, game: Game) -> None:
    expected: dict[str, tuple[int, ...]] = {}
    width = game.observation_size
    require(bool(hidden_layers(tensors)), "the tensor 'hidden.0.weight' is missing")
    for name in hidden_layers(tensors):
        outputs = max((*tensors[f"{name}.weight"].shape, 1)[0], 1)
        expected |= {f"{name}.weight": (outputs, width), f"{name}.bias": (outputs,)}
        width = outputs
    for name, outputs in (("policy", output_groups(game)[-1]), ("value", 1)):
        expected |= {f"{name}.weight": (outputs, width), f"{name}.bias": (outputs,)}
    for name in sorted(tensors.keys() ^ expected.keys()):
        raise MeepleError(
            f"the tensor {quote(name)} is {'unknown' if name in tensors else 'missing'}"
        )
    for name, shape in expected.items():
        tensor = tensors[name]
        require(tensor.dtype == np.float32, f"{name} must be float32, not {tensor.dtype}")
        require(tensor.shape == shape, f"{name} must have shape {shape}, not {tensor.shape}")
        require(bool(np.isfinite(tensor).all()), f"{name} holds a value that is not finite")
    require(_reach(tensors) < _MAX_SUM, "the weights are so large that they could overflow")


def _check_not_zeroed(tensors: Tensors) -> None:
    # Training starts every weight at a random number, and so leaves no stretch of exact zeros.
    for name, tensor in tensors.items():
        zeroed = name.endswith(".weight") and (_SECTOR in tensor.tobytes() or not tensor.any())
        require(not zeroed, f"is damaged: a stretch of {name} is all zeros")


def _reach(tensors: Tensors) -> float:
    """A bound on every sum in the network, whose inputs lie in [0, 1]."""
    reach = 1.0
    for name in [*hidden_layers(tensors), "policy"]:
        weight, bias = (np.abs(tensors[f"{name}.{part}"], dtype=float) for part in PARTS)
        reach = max(reach, reach * float(weight.sum(axis=1).max()) + float(bias.max()))
    return reach
