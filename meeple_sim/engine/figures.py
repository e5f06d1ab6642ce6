"""Kernels for what only analysts ask of a game: a decision's figures, and the hands as dealt.

They are no part of `Engine`, so they compile only when asked for. Callers `call` their address.
"""

import functools
from typing import Any

from meeple_sim.compiled import Array, Bytes, Int32, Kernel, Record, array_of, cells, local, view_as
from meeple_sim.engine.arrays import fill
from meeple_sim.engine.contract import NO_VALUE, Definition, Statistic
from meeple_sim.engine.dispatch import Engine
from meeple_sim.engine.features import measured_cells
from meeple_sim.engine.setup import Setup


class Gauge(Record):
    """One of these kernels, and the cells of the game's record that the rules in force use."""

    address: int
    cells: Array[Int32]  # none, if the game has nothing to tell


def figures_gauge(game: Setup) -> Gauge:
    """For ``call(gauge.address, engine, gauge, before, after, seat, action, out)``."""
    definition = game.definition
    if not (definition.analysts.figures and game.layout.figures):
        return Gauge(cells=array_of(Int32, []))
    places = measured_cells(definition.analysts.figures, game.layout.figures)
    return Gauge(address=_annotate(definition).address, cells=array_of(Int32, places))


def hand_gauge(game: Setup, name: str) -> Gauge:
    """For ``call(gauge.address, engine, gauge, state, seat, out)``, on a state just reset."""
    definition = game.definition
    assert definition.analysts.hands is not None
    hand = next(each for each in game.layout.hands if each.name == name)
    places = measured_cells(definition.analysts.hands, [Statistic(name, (hand.cards,))])
    return Gauge(address=_count_hands(definition).address, cells=array_of(Int32, places))


@functools.cache
def _annotate(game: Definition) -> Kernel[...]:
    Rules = game.rules
    State = game.state
    Figures: Any = game.analysts.figures
    take_figures: Any = game.analysts.annotate

    def annotate(
        engine: Engine,
        gauge: Gauge,
        before: Bytes,
        after: Bytes,
        seat: int,
        action: int,
        out: Array[Int32],
    ) -> int:
        rules = view_as(engine.rules, Rules)
        found = local(Figures)
        fill(cells(found), NO_VALUE)
        take_figures(rules, view_as(before, State), view_as(after, State), seat, action, found)
        for index, cell in enumerate(gauge.cells):
            out[index] = cells(found)[cell]
        return 0

    return Kernel(annotate, game.name, game.check_bounds)


@functools.cache
def _count_hands(game: Definition) -> Kernel[...]:
    Rules = game.rules
    State = game.state
    Hands: Any = game.analysts.hands
    count: Any = game.analysts.count_hands

    def count_hands(
        engine: Engine, gauge: Gauge, state: Bytes, seat: int, out: Array[Int32]
    ) -> int:
        found = local(Hands)
        count(view_as(engine.rules, Rules), view_as(state, State), seat, found)
        for index, cell in enumerate(gauge.cells):
            out[index] = cells(found)[cell]
        return 0

    return Kernel(count_hands, game.name, game.check_bounds)
