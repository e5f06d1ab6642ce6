"""Wraps a game's plain functions as the kernels that `engine` calls."""

import functools
import math
from typing import Any

import numpy as np

from meeple_sim.compiled import (
    Array,
    Bytes,
    Float32,
    Int32,
    Kernel,
    Record,
    cells,
    derive,
    jit,
    local,
    lowest_bit,
    scale_stretch,
    view_as,
)
from meeple_sim.engine import guards
from meeple_sim.engine.arrays import Actions, fill, total
from meeple_sim.engine.chance import below
from meeple_sim.engine.contract import GameDefinition
from meeple_sim.engine.dispatch import NO_ROUNDS, Assessment, Engine, Standing, Standings

BySeat = Array[int]
Kernels = dict[str, Kernel[...]]


class _NoStatistics(Record):
    unused: Int32


@jit
def _no_tie_break(rules: Any, state: Any, seat: int) -> int:
    return 0


@jit
def _do_nothing(rules: Any, state: Any, seat: int, argument: Any) -> None:
    pass


@jit
def _own_name(rules: Any, state: Any, seat: int, action: int) -> int:
    return action


@jit
def _no_rounds(rules: Any, state: Any) -> int:
    return NO_ROUNDS


@jit
def _no_heuristic(rules: Any, state: Any, seat: int, choices: Actions, key: int) -> int:
    return choices[0]  # never called: agents that need a heuristic refuse such a game


@jit
def _rank(seats: Array[Standing]) -> None:
    winners = 0
    for mine in seats:
        mine.rank = 1
        for other in seats:
            level = other.score == mine.score
            mine.rank += (other.score > mine.score) | (level & (other.tie_break > mine.tie_break))
        winners += mine.rank == 1
    for mine in seats:
        mine.win = (mine.rank == 1) / winners


@jit
def _flatten(engine: Engine, values: Array[int], out: Array[Float32]) -> None:
    for stretch in engine.observed:
        # A later stretch mends any excess.
        scale_stretch(values[stretch.source :], out[stretch.target :], stretch.scale)
    for stretch in engine.cramped:
        _scale(values[stretch.source :][: stretch.length], out[stretch.target :], stretch.scale)


@jit
def _scale(source: Array[int], target: Array[Float32], scale: float) -> None:
    for index in range(len(source)):
        value = np.float32(np.int32(max(source[index], 0))) * np.float32(scale)
        target[index] = float(value if value < np.float32(1) else np.float32(1))


@functools.cache
def kernels_of(game: GameDefinition[Any, Any, Any]) -> Kernels:
    """A kernel for each field of `Entries`, `assess` and `random_game`. Each compiles on use."""
    functions = [*_play_entries(game), *_view_entries(game), _assess_entry(game)]
    owner = game.lineage[-1].name  # so that variants share the kernels that they leave alone
    return {each.__name__: Kernel(each, owner, game.check_bounds) for each in functions}


def _holder_of(record: type[Record]) -> Any:
    """A record with one field, since a kernel copies a record by assigning it to a field."""
    return type("Holder", (Record,), {"__annotations__": {"held": record}})


def _play_entries(game: GameDefinition[Any, Any, Any]) -> list[Any]:
    Rules = game.rules
    State = game.state
    set_up = game.reset
    movers = game.to_move
    list_actions = game.legal_actions
    play = game.apply
    resample = game.determinize or _do_nothing
    choose = game.agents.heuristic or _no_heuristic
    checked = game.check_bounds
    Holder = _holder_of(State)

    def reset(engine: Engine, state: Bytes, key: int) -> int:
        fill(state, 0)
        set_up(view_as(engine.rules, Rules), view_as(state, State), key)
        return 0

    def to_move(engine: Engine, state: Bytes) -> int:
        seats = movers(view_as(engine.rules, Rules), view_as(state, State))
        if checked:
            guards.require_seats(engine, seats)
        return seats

    def legal_actions(engine: Engine, state: Bytes, seat: int, buffer: Actions) -> int:
        count = list_actions(view_as(engine.rules, Rules), view_as(state, State), seat, buffer)
        if checked:
            guards.require_actions(engine, buffer, count)
        return count

    def apply(engine: Engine, state: Bytes, seat: int, action: int, key: int) -> int:
        rules = view_as(engine.rules, Rules)
        position = view_as(state, State)
        play(rules, position, seat, action, key)
        seats = movers(rules, position)
        if checked:
            guards.require_seats(engine, seats)
        return seats

    def determinize(engine: Engine, state: Bytes, seat: int, key: int) -> int:
        resample(view_as(engine.rules, Rules), view_as(state, State), seat, key)
        return 0

    def heuristic(engine: Engine, state: Bytes, seat: int, choices: Actions, key: int) -> int:
        action = choose(view_as(engine.rules, Rules), view_as(state, State), seat, choices, key)
        if checked:
            guards.require_choice(choices, action)
        return action

    def random_playout(
        engine: Engine, state: Bytes, buffer: Actions, chance: int, rng_key: int
    ) -> int:
        # An entry of its own, so that the rules are inlined into the loop. On the stack the state
        # overlaps nothing, so the compiler can keep its fields and the rules in registers.
        rules = view_as(engine.rules, Rules)
        stack = local(Holder)
        stack.held = view_as(state, State)
        position = stack.held
        steps = 0
        seats = movers(rules, position)
        while seats:
            seat = lowest_bit(seats)
            count = list_actions(rules, position, seat, buffer)
            if checked:
                guards.require_seats(engine, seats)
                guards.require_actions(engine, buffer, count)
            play(rules, position, seat, buffer[below(derive(rng_key, steps), count)], chance)
            steps = steps + 1
            seats = movers(rules, position)
        view_as(state, Holder).held = position
        return steps

    def random_game(
        engine: Engine, state: Bytes, buffer: Actions, chance: int, rng_keys: BySeat, made: BySeat
    ) -> int:
        # Likewise, but as agents in their seats would play it: each with its own randomness.
        rules = view_as(engine.rules, Rules)
        stack = local(Holder)
        stack.held = view_as(state, State)
        position = stack.held
        seats = movers(rules, position)
        while seats:
            seat = lowest_bit(seats)
            key = derive(rng_keys[seat], made[seat])
            count = list_actions(rules, position, seat, buffer)
            if checked:
                guards.require_seats(engine, seats)
                guards.require_actions(engine, buffer, count)
            play(rules, position, seat, buffer[below(key, count)], chance)
            made[seat] = made[seat] + 1
            seats = movers(rules, position)
        view_as(state, Holder).held = position
        return 0

    playouts = [random_playout, random_game]
    return [reset, to_move, legal_actions, apply, determinize, heuristic, *playouts]


def _view_entries(game: GameDefinition[Any, Any, Any]) -> list[Any]:
    Rules = game.rules
    State = game.state
    Score = game.score
    Observation = game.observation
    Statistics = game.analysts.statistics or _NoStatistics
    score_parts = game.score_parts
    tie_break = game.tie_break or _no_tie_break
    see = game.observe
    take_statistics = game.analysts.measure or _do_nothing
    name = game.analysts.label or _own_name
    count_rounds = game.round or _no_rounds
    checks_label = game.check_bounds and game.analysts.label is not None
    checks_round = game.check_bounds and game.round is not None

    def standings(engine: Engine, state: Bytes, out: Standings) -> int:
        rules = view_as(engine.rules, Rules)
        position = view_as(state, State)
        for seat in range(engine.players):
            score = local(Score)
            standing = out.seats[seat]
            score_parts(rules, position, seat, score)
            parts = cells(score)
            standing.score = 0
            standing.tie_break = tie_break(rules, position, seat)
            for part in range(len(parts)):
                out.parts[seat * len(parts) + part] = parts[part]
                standing.score += parts[part]
        _rank(out.seats[: engine.players])
        return 0

    def observe(engine: Engine, state: Bytes, seat: int, out: Array[Float32]) -> int:
        seen = local(Observation)
        see(view_as(engine.rules, Rules), view_as(state, State), seat, seen)
        _flatten(engine, cells(seen), out)
        return 0

    def measure(engine: Engine, state: Bytes, seat: int, out: Array[Int32]) -> int:
        found = local(Statistics)
        take_statistics(view_as(engine.rules, Rules), view_as(state, State), seat, found)
        for index, cell in enumerate(engine.measured):
            out[index] = cells(found)[cell]
        return 0

    def label(engine: Engine, state: Bytes, seat: int, action: int) -> int:
        index = name(view_as(engine.rules, Rules), view_as(state, State), seat, action)
        if checks_label:
            guards.require_label(engine, index)
        return index

    def round(engine: Engine, state: Bytes) -> int:
        number = count_rounds(view_as(engine.rules, Rules), view_as(state, State))
        if checks_round:
            guards.require_round(number)
        return number

    return [standings, observe, measure, label, round]


def _assess_entry(game: GameDefinition[Any, Any, Any]) -> Any:
    Rules = game.rules
    State = game.state
    Score = game.score
    score_parts = game.score_parts
    Figures = game.agents.traits or game.observation
    weigh = game.agents.assess or game.observe
    Holder = _holder_of(Figures)

    @jit
    def keep_traits(engine: Engine, figures: Any, out: Assessment) -> None:
        view_as(out.trait_bytes, Holder).held = figures

    @jit
    def keep_observation(engine: Engine, figures: Any, out: Assessment) -> None:
        _flatten(engine, cells(figures), out.traits)

    keep = keep_traits if game.agents.traits else keep_observation

    def assess(engine: Engine, state: Bytes, seat: int, out: Assessment) -> int:
        rules = view_as(engine.rules, Rules)
        position = view_as(state, State)
        figures = local(Figures)
        weigh(rules, position, seat, figures)
        keep(engine, figures, out)
        mine = 0
        rivals = 0
        best = -math.inf if engine.players > 1 else 0.0
        for other in range(engine.players):
            parts = local(Score)
            score_parts(rules, position, other, parts)
            score = total(cells(parts))
            if other == seat:
                mine = score
            else:
                rivals = rivals + score
                best = max(best, score)
        out.score = mine
        out.lead = mine - rivals / max(engine.players - 1, 1)
        out.margin = mine - best
        return 0

    return assess
