"""A house rule's counters, in ``state.house``: how they are observed, checked and shown.

They are public. Where seats move at the same time, a rival's stay as the turn found them until it
is over, so ``state.house_shown`` keeps those.
"""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any

from meeple_sim.compiled import Array, Float32, Int16, Record, cells, copy_into, jit, local
from meeple_sim.engine.additions import HOUSE, Counter, record_class
from meeple_sim.engine.canvas import Canvas
from meeple_sim.engine.contract import Feature, Layout
from meeple_sim.engine.guide import Guide
from meeple_sim.errors import BoundsError, require

Counters = Mapping[str, Counter]
Parts = dict[str, Any]  # of a definition

_MARGIN = 16  # of a picture


def with_counters(parts: Parts, counters: Counters) -> Parts:
    """The parts that change."""
    if not counters:
        return {}
    # Those of seats come first, so that a kernel finds them with no table.
    counters = dict(sorted(counters.items(), key=lambda item: not item[1].per_seat))
    seats = parts["player_counts"][-1]
    House = record_class("HouseState", Record, _fields(counters, seats, Int16))
    shown = {"house_shown": House} if parts["simultaneous"] else {}
    changed = {
        "state": _extended(parts["state"], {HOUSE: House, **shown}),
        "rules": _extended(parts["rules"], {"house_players": int, "house_highs": House}),
        "prepare": _prepare(parts["prepare"], counters),
        "apply": _within_range(parts["apply"], counters),
        "check_state": parts["check_state"] and _check_state(parts["check_state"], bool(shown)),
    }
    seat_cells = seats * sum(each.per_seat for each in counters.values())
    if shown:
        changed |= _revealing(parts | changed, seats, seat_cells)
    known = _as_known(seats, seat_cells, bool(shown))
    changed |= _observing(parts, counters, House, known)
    return changed | _showing(parts, counters)


def _extended(record: type[Record], fields: Mapping[str, Any]) -> Any:
    for name in fields:
        require(name not in record.__shape__.fields, f"{record.__name__} has a field {name}")
    return record_class(record.__name__, record, fields)


def _fields(counters: Counters, seats: int, cell: Any) -> dict[str, Any]:
    lengths = {key: seats if each.per_seat else each.length for key, each in counters.items()}
    return {key: Annotated[Array[cell], n] if n else cell for key, n in lengths.items()}


def _prepare(prepare_parent: Any, counters: Counters) -> Any:
    def prepare(config: Any, players: int, rules: Any) -> Layout:
        rules.house_players = players
        features = []
        for key, counter in counters.items():
            length = players if counter.per_seat else counter.length
            highs = getattr(rules.house_highs, key)
            setattr(rules.house_highs, key, [counter.high] * len(highs) if length else counter.high)
            features.append(Feature(f"{HOUSE}_{key}", (length,) if length else (), counter.high))
        layout: Layout = prepare_parent(config, players, rules)
        return dataclasses.replace(layout, features=[*layout.features, *features])

    return prepare


@jit
def _fit(rules: Any, house: Any) -> bool:
    highs = cells(rules.house_highs)
    fit = True
    for index, value in enumerate(cells(house)):
        fit &= 0 <= value <= highs[index]
    return fit


def _within_range(play: Any, counters: Counters) -> Any:
    """Beyond its range, a counter would be observed wrongly, and its state could not be loaded."""
    message = f"a house rule's counter ({', '.join(counters)}) went below 0 or above its high"

    @jit
    def apply_within_range(rules: Any, state: Any, seat: int, action: int, key: int) -> None:
        play(rules, state, seat, action, key)
        if not _fit(rules, state.house):
            raise BoundsError(message)

    return apply_within_range


def _check_state(check_parent: Any, has_shown: bool) -> Any:
    def check_state(rules: Any, state: Any) -> None:
        fit = _fit(rules, state.house) and (not has_shown or _fit(rules, state.house_shown))
        require(fit, "a house rule's counter is below 0 or above its high")
        check_parent(rules, state)

    return check_state


def _revealing(parts: Parts, seats: int, seat_cells: int) -> Parts:
    set_up = parts["reset"]
    play = parts["apply"]
    movers = parts["to_move"]
    resample = parts["determinize"]
    hand_over = parts["give"]

    @jit
    def reset_and_reveal(rules: Any, state: Any, key: int) -> None:
        set_up(rules, state, key)
        state.house_shown = state.house

    @jit
    def apply_and_reveal(rules: Any, state: Any, seat: int, action: int, key: int) -> None:
        before = movers(rules, state)
        play(rules, state, seat, action, key)
        after = movers(rules, state)
        if after == 0 or after & ~before:  # the turn is over once a seat is called anew
            state.house_shown = state.house

    @jit
    def give_and_reveal(
        rules: Any, state: Any, seat: int, thing: int, amount: int, key: int
    ) -> Any:
        outcome = hand_over(rules, state, seat, thing, amount, key)
        state.house_shown = state.house
        return outcome

    @jit
    def determinize_counters(rules: Any, state: Any, seat: int, key: int) -> None:
        resample(rules, state, seat, key)
        now = cells(state.house)
        for cell in range(seat_cells):
            if cell % seats != seat:
                now[cell] = cells(state.house_shown)[cell]

    return {
        "reset": reset_and_reveal,
        "apply": apply_and_reveal,
        "give": hand_over and give_and_reveal,
        "determinize": resample and determinize_counters,
    }


@jit
def _present(state: Any) -> Array[int]:
    return cells(state.house)


@jit
def _as_turn_began(state: Any) -> Array[int]:
    return cells(state.house_shown)


def _as_known(seats: int, seat_cells: int, has_shown: bool) -> Any:
    of_rivals = _as_turn_began if has_shown else _present

    @jit
    def counters_as_known(rules: Any, state: Any, seat: int, out: Array[int]) -> None:
        """The seat's own come first, and then those of the seats after it."""
        copy_into(out, cells(state.house))
        for first in range(0, seat_cells, seats):
            out[first] = cells(state.house)[first + seat]
            for place in range(1, rules.house_players):
                out[first + place] = of_rivals(state)[first + (seat + place) % rules.house_players]

    return counters_as_known


def _observing(parts: Parts, counters: Counters, House: Any, known: Any) -> Parts:
    seats = parts["player_counts"][-1]
    see = parts["observe"]
    weigh = parts["assess"]
    first_cell = parts["observation"].__shape__.as_cells.length

    @jit
    def observe_counters(rules: Any, state: Any, seat: int, seen: Any) -> None:
        see(rules, state, seat, seen)
        known(rules, state, seat, cells(seen)[first_cell:])

    @jit
    def assess_counters(rules: Any, state: Any, seat: int, traits: Any) -> None:
        weigh(rules, state, seat, traits)
        values = cells(local(House))
        known(rules, state, seat, values)
        out: Any = cells(traits.house)
        for index, high in enumerate(cells(rules.house_highs)):
            out[index] = values[index] / high

    observed = {f"{HOUSE}_{key}": it for key, it in _fields(counters, seats, Int16).items()}
    changed = {"observation": _extended(parts["observation"], observed)}
    changed["observe"] = observe_counters
    if weigh:
        weighed = record_class("HouseTraits", Record, _fields(counters, seats, Float32))
        changed["traits"] = _extended(parts["traits"], {HOUSE: weighed})
        changed["assess"] = assess_counters
    return changed


def _showing(parts: Parts, counters: Counters) -> Parts:
    describe_parent = parts["describe"]
    draw_parent = parts["draw"]
    ParentGuide: Any = parts["guide"] or Guide

    def line(rules: Any, state: Any, seat: int | None) -> str:
        told = []
        for key, counter in counters.items():
            value = getattr(state.house, key)
            if counter.per_seat:
                hidden = parts["simultaneous"] and seat is not None
                rivals = getattr(state.house_shown, key) if hidden else value
                seats = range(rules.house_players)
                value = [(value if each == seat else rivals)[each] for each in seats]
            told.append(f"{key.replace('_', ' ')}{' by seat' * counter.per_seat} {value}")
        return f"House rule: {'; '.join(told)}."

    def describe(config: Any, rules: Any, state: Any, seat: int | None) -> str:
        return f"{describe_parent(config, rules, state, seat)}\n{line(rules, state, seat)}"

    def draw(config: Any, rules: Any, state: Any, seat: int | None) -> Canvas:
        canvas: Canvas = draw_parent(config, rules, state, seat)
        width = canvas.width - 2 * _MARGIN
        canvas.paragraph(_MARGIN, canvas.bottom + _MARGIN, line(rules, state, seat), width)
        return canvas

    def prompt(guide: Any, state: Any, seat: int) -> str:
        """A guide's own panels and brief take the place of the picture and the text."""
        return f"{ParentGuide.prompt(guide, state, seat)} {line(guide.rules, state, seat)}".strip()

    return {
        "describe": describe_parent and describe,
        "draw": draw_parent and draw,
        "guide": parts["guide"] and type(ParentGuide.__name__, (ParentGuide,), {"prompt": prompt}),
    }
