"""A position as text, in a game that has no `describe` of its own."""

from collections.abc import Iterator

import numpy as np

from meeple_sim.compiled import Record, as_numpy
from meeple_sim.engine.saving import to_plain
from meeple_sim.engine.setup import Setup


def plain_text(game: Setup, state: Record, seat: int | None) -> str:
    """What a seat observes, before it is scaled; or for None, the state's fields."""
    if seat is None:
        return "\n".join(f"{name}: {value}" for name, value in to_plain(state).items())
    return "\n".join(_observed(game, state, seat))


def _observed(game: Setup, state: Record, seat: int) -> Iterator[str]:
    seen = game.definition.observation()
    game.definition.observe(game.rules_record, state, seat, seen)
    for feature in game.layout.features:
        values = np.asarray(as_numpy(seen)[feature.name][tuple(map(slice, feature.shape))])
        if values.ndim < 2:
            yield f"{feature.name}: {values.tolist()}"
        else:
            yield f"{feature.name}:"
            yield from (f"  {' '.join(map(str, row.flat))}" for row in values)
