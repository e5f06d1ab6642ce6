"""What a house rule adds to its parent: parameters, names and counters, as it declares them."""

import keyword
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import StrictBool, create_model

from meeple_sim.compiled import Record
from meeple_sim.engine.contract import Definition, Layout, Names
from meeple_sim.errors import MeepleError, RulesError, quote, require, suggest, tidy, unknown
from meeple_sim.rules.editions import HEADER_KEYS
from meeple_sim.rules.schema import Section, between

HOUSE = "house"  # the field that holds the additions, in each record
ACTION = "action"  # a kind of name that every game has
_MAX_NUMBER = 10**9
_MAX_COUNT = 2**15 - 1  # an observation holds ``Int16``s
_MAX_LENGTH = 256


@dataclass(frozen=True)
class Parameter:
    """A number or a flag of a house rule's own, which is set like any other rule.

    A number lies from `low` to `high`, and is whole unless one of the three is a float.
    """

    default: float | bool
    low: float | None = None
    high: float | None = None

    @property
    def kind(self) -> type:
        if isinstance(self.default, bool):
            return bool
        numbers = (self.default, self.low, self.high)
        return float if any(isinstance(each, float) for each in numbers) else int


@dataclass(frozen=True)
class Named:
    """A card, a site or the like, whose number is looked up in the rules that are played."""

    kind: str
    name: str


@dataclass(frozen=True)
class Counter:
    """A house rule's own state: a public whole number from 0 to `high`, which starts at 0.

    It is an array if there is one `per_seat`, or if it has a `length`.
    """

    high: int
    per_seat: bool = False
    length: int = 0


@dataclass(frozen=True)
class Additions:
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    names: Mapping[str, Named] = field(default_factory=dict)
    counters: Mapping[str, Counter] = field(default_factory=dict)
    overrides: tuple[Mapping[str, Any], ...] = ()  # laid over the shipped rules, in this order

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def changes(self) -> tuple[Mapping[str, Any], ...]:
        """What turns the parent's shipped rules into the variant's."""
        defaults = {key: each.default for key, each in self.parameters.items()}
        return tuple(filter(None, (defaults, *self.overrides)))

    def then(self, later: "Additions", root: Definition) -> "Additions":
        """With those of a variant of this one, once they are checked."""
        taken = [*self.parameters, *self.names]
        _check_keys("parameters", later.parameters, Parameter, taken)
        _check_keys("names", later.names, Named, [*taken, *later.parameters])
        _check_keys("counters", later.counters, Counter, list(self.counters))
        for key, parameter in later.parameters.items():
            _check_parameter(key, parameter, root)
        for key, counter in later.counters.items():
            _check_counter(key, counter, root)
        for overrides in later.overrides:
            require(isinstance(overrides, Mapping), "overrides must be a dict of rule keys")
        return Additions(
            {**self.parameters, **later.parameters},
            {**self.names, **later.names},
            {**self.counters, **later.counters},
            (*self.overrides, *later.overrides),
        )


def record_class(name: str, base: type[Record], fields: Mapping[str, Any]) -> Any:
    """`base`'s fields stay where they are, so code that was written for it reads this too."""
    return type(name, (base,), {"__annotations__": dict(fields), "__module__": __name__})


def with_parameters(parts: dict[str, Any], added: Additions) -> dict[str, Any]:
    """The parts of a definition that change when ``rules.house`` holds parameters and names."""
    if not (added.parameters or added.names):
        return {}
    kinds = {key: each.kind for key, each in added.parameters.items()}
    house = record_class("HouseRules", Record, kinds | dict.fromkeys(added.names, int))
    prepare_parent = parts["prepare"]
    names_of = parts["names"]

    def prepare(config: Any, players: int, rules: Any) -> Layout:
        # First, since the parent may fill its tables by calling a house rule.
        for key in added.parameters:
            setattr(rules.house, key, getattr(config, key))
        known: dict[str, Names] = dict(names_of(config)) if names_of else {}
        _number(rules.house, added.names, known)
        layout: Layout = prepare_parent(config, players, rules)
        _number(rules.house, added.names, {ACTION: layout.actions})
        for key, named in added.names.items():
            if tidy(named.kind) not in (*known, ACTION):
                kinds = [*known, ACTION]
                raise RulesError(f"{HOUSE}.{key}: {unknown('kind of name', named.kind, kinds)}")
        return layout

    return {
        "schema": _schema(parts["schema"], added.parameters),
        "rules": record_class(parts["rules"].__name__, parts["rules"], {HOUSE: house}),
        "prepare": prepare,
    }


def _schema(parent: type[Section], parameters: Mapping[str, Parameter]) -> type[Section]:
    fields: dict[str, Any] = {key: (_annotation(each), ...) for key, each in parameters.items()}
    return create_model(parent.__name__, __base__=parent, **fields)


def _annotation(parameter: Parameter) -> Any:
    if parameter.low is None or parameter.high is None:
        return StrictBool
    return Annotated[parameter.kind, between(parameter.low, parameter.high)]


def _number(house: Record, names: Mapping[str, Named], known: Mapping[str, Names]) -> None:
    """Store the number of each name that is of a `known` kind."""
    for key, named in names.items():
        if (listed := known.get(tidy(named.kind))) is None:
            continue
        numbered = listed.items() if isinstance(listed, Mapping) else enumerate(listed)
        numbers = {name: number for number, name in numbered}
        if tidy(named.name) not in numbers:
            raise RulesError(
                f"{HOUSE}.{key}: these rules have no {named.kind} {quote(named.name)}; "
                + suggest(named.name, numbers)
            )
        setattr(house, key, numbers[tidy(named.name)])


def _check_keys(what: str, declared: Any, kind: type, taken: list[str]) -> None:
    wanted = f"{what} must be a dict such as {{'key': {kind.__name__}(...)}}"
    require(isinstance(declared, Mapping), wanted)
    for key, value in declared.items():
        require(isinstance(value, kind), f"{wanted}; {quote(key)} is {quote(value)}")
        is_plain = isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)
        require(
            is_plain and key == tidy(key) and not key.startswith("_"),
            f"{what}: {quote(key)} must be lower-case letters, digits and '_', from a letter",
        )
        require(key not in taken, f"{what}: {key} is declared twice")
        if isinstance(value, Named):
            is_text = isinstance(value.kind, str) and isinstance(value.name, str)
            require(is_text, f"{what}: {key} takes a kind and a name, as Named('action', 'end')")


def _check_parameter(key: str, parameter: Parameter, root: Definition) -> None:
    fields = root.schema.model_fields
    keys = {*fields, *(each.alias for each in fields.values()), *HEADER_KEYS, *dir(root.schema)}
    require(key not in keys, f"parameters: {key} is taken in {root.name}; give yours another key")
    default = parameter.default
    low = parameter.low
    high = parameter.high
    if isinstance(default, bool):
        require(low is None and high is None, f"parameters: {key} is a flag, so it has no range")
        return
    if not all(isinstance(each, int | float) for each in (default, low, high)):
        raise MeepleError(f"parameters: {key} needs numbers, as Parameter(2, low=0, high=9)")
    assert low is not None and high is not None
    require(
        all(math.isfinite(each) and abs(each) <= _MAX_NUMBER for each in (low, high)),
        f"parameters: the range of {key} must lie within {_MAX_NUMBER:,} of 0",
    )
    require(
        low <= default <= high,
        f"parameters: the default of {key}, {default}, is not from {low} to {high}",
    )


def _check_counter(key: str, counter: Counter, root: Definition) -> None:
    for what, value, least, most in (
        ("high", counter.high, 1, _MAX_COUNT),
        ("length", counter.length, 0, _MAX_LENGTH),
    ):
        require(
            type(value) is int and least <= value <= most,
            f"counters: the {what} of {key} must be from {least} to {most}, not {quote(value)}",
        )
    require(
        not (counter.per_seat and counter.length),
        f"counters: {key} is either per_seat or has a length",
    )
    require(
        counter.per_seat or not root.simultaneous,
        f"counters: {key} must be per_seat, since {root.name}'s seats move at the same time",
    )
