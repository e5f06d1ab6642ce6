"""Maps a game's fixed-size output records onto the flat layouts that one rule set uses."""

import dataclasses
import functools
import itertools
import math
import typing
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meeple_sim.compiled import STRETCH, Record
from meeple_sim.engine.contract import NO_VALUE, Axis, Feature, Statistic
from meeple_sim.engine.dispatch import Stretch
from meeple_sim.errors import MeepleError, quote, require

Declaration = Statistic | Callable[[Any], Statistic]  # or a function of the config that gives one


def _cells(record: type[Record], name: str, shape: tuple[int, ...]) -> list[int]:
    """The places, in the record read as one flat array, of a corner of one field."""
    stored, offset = record.__shape__.fields[name]
    field = stored.dtype
    places = offset // field.base.itemsize + np.arange(math.prod(field.shape)).reshape(field.shape)
    corner = places[tuple(map(slice, shape))]
    if corner.shape != shape:
        raise TypeError(f"{record.__name__}.{name} has shape {field.shape}; {shape} is asked of it")
    return [int(place) for place in corner.flat]


def observed_stretches(
    record: type[Record], features: Sequence[Feature]
) -> tuple[list[Stretch], list[Stretch]]:
    """Those that can be read and written as STRETCH cells, and the others."""
    cells: list[tuple[int, float]] = []
    for feature in features:
        scale = float(np.float32(1 / max(feature.scale, 1)))
        cells += [(cell, scale) for cell in _cells(record, feature.name, feature.shape)]
    starts: list[int] = []
    for target, (cell, scale) in enumerate(cells):
        if not starts or cells[target - 1] != (cell - 1, scale) or target - starts[-1] == STRETCH:
            starts.append(target)
    sources = record.__shape__.as_cells.length
    roomy: list[Stretch] = []
    cramped: list[Stretch] = []
    for target, stop in itertools.pairwise([*starts, len(cells)]):
        source, scale = cells[target]
        stretch = Stretch(source=source, target=target, length=stop - target, scale=scale)
        room = min(sources - source, len(cells) - target)
        (roomy if room >= STRETCH else cramped).append(stretch)
    return roomy, cramped


def observation_slices(features: Sequence[Feature]) -> dict[str, slice]:
    ends = itertools.accumulate((math.prod(feature.shape) for feature in features), initial=0)
    bounds = itertools.pairwise(ends)
    return {feature.name: slice(*bound) for feature, bound in zip(features, bounds, strict=True)}


class Unflattened(dict[str, NDArray[Any]]):
    """An observation's features by name, each in its own shape.

    ``axes[name]`` gives that feature's axes in order, each by name with its labels.
    """

    axes: dict[str, dict[str, tuple[str, ...]]]


def unflatten(features: Sequence[Feature], observation: ArrayLike) -> Unflattened:
    """Of one observation, or of each along any leading axes, which the arrays keep."""
    slices = observation_slices(features)
    size = max(part.stop for part in slices.values())
    wanted = f"an observation must be numbers with a last axis of {size}"
    try:
        flat = np.asarray(observation)
    except (ValueError, TypeError, RuntimeError):
        raise MeepleError(f"{wanted}, not {quote(observation)}") from None
    fits = flat.shape[-1:] == (size,) and flat.dtype.kind in "biuf"
    require(fits, f"{wanted}, not {flat.dtype} of shape {flat.shape}")
    parts = Unflattened(
        (each.name, flat[..., slices[each.name]].reshape((*flat.shape[:-1], *each.shape)))
        for each in features
    )
    parts.axes = {each.name: _axes(each) for each in features}
    return parts


def _axes(feature: Feature) -> dict[str, tuple[str, ...]]:
    """A plain length is numbered. So is an axis that is used again, as by a table of distances."""
    axes: dict[str, tuple[str, ...]] = {}
    for place, length in enumerate(feature.shape):
        axis = length if isinstance(length, Axis) else Axis(f"axis_{place}", range(length))
        axes[f"{axis.name}_{place}" if axis.name in axes else axis.name] = axis.labels
    return axes


@functools.cache
def declarations(record: type[Record] | None) -> dict[str, Declaration]:
    """For each field whose annotation has one."""
    hints = typing.get_type_hints(record, include_extras=True) if record else {}
    return {
        name: note
        for name, hint in hints.items()
        for note in getattr(hint, "__metadata__", ())
        if isinstance(note, Statistic | FunctionType)
    }


def declared_statistics(record: type[Record] | None, config: Any) -> list[Statistic]:
    """One for each field, under these rules."""
    found = []
    for name in record.__shape__.fields if record else ():
        declared = declarations(record).get(name, Statistic())
        statistic = declared if isinstance(declared, Statistic) else declared(config)
        found.append(dataclasses.replace(statistic, name=name))
    return found


def measured_cells(record: type[Record], statistics: Sequence[Statistic]) -> list[int]:
    return [
        cell
        for statistic in statistics
        for cell in _cells(record, statistic.name, tuple(map(len, statistic.axes)))
    ]


def statistic_columns(statistics: Sequence[Statistic]) -> dict[str, tuple[str, ...]]:
    """Each column's name, and its levels if it is categorical."""
    return {
        "_".join((statistic.name, *labels)): tuple(statistic.levels)
        for statistic in statistics
        for labels in itertools.product(*statistic.axes)
    }


def is_missing(values: Any, levels: Sequence[str]) -> Any:
    """Of a statistic's value, or of each in an array."""
    return values < 0 if levels else values == NO_VALUE


def trait_names(traits: np.dtype[Any], name: str = "") -> list[str]:
    """A dotted name for each number in a record of traits, in order."""
    if traits.shape:
        inner = np.dtype((traits.base, traits.shape[1:]))
        parts = [(str(index), inner) for index in range(traits.shape[0])]
    elif traits.names:
        parts = [(field, traits[field]) for field in traits.names]
    elif traits == np.float32:
        return [name]
    else:
        raise TypeError(f"the trait {name} must be a Float32")
    return [
        each for step, part in parts for each in trait_names(part, f"{name}.{step}".lstrip("."))
    ]
