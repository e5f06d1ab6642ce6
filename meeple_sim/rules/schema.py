"""Building blocks for the schema of a rules file or of an agent's options."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
)

from meeple_sim.errors import MeepleError, RulesError, out_of_range, quote, suggest, tidy

M = TypeVar("M", bound=BaseModel)

_MAX_EXPLAINED = 20
_MAX_NAME = 40
_LETTERS = "LMN"  # Unicode's classes of letters, marks and numbers
# Then the joiners, middle dots, tsheg and geresh that some scripts write inside a word.
_INSIDE_NAMES = "_ '-" + "\u200c\u200d\u00b7\u30fb\u0f0b\u05f3\u05f4"


class Section(BaseModel):
    """The schema of a TOML table or of an agent's options.

    It is a frozen pydantic model that refuses keys that it does not know.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class NoOptions(Section):
    pass


def between(low: float, high: float) -> BeforeValidator:
    """For ``Annotated[int, between(0, 9)]``. It takes 3.0 for 3, but neither true nor "3"."""

    def check(value: Any) -> Any:
        if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
            raise ValueError(f"must be a number, not {quote(value)}")
        if not low <= value <= high:
            raise ValueError(out_of_range(value, low, high))
        return value

    return BeforeValidator(check)


def one_of(*choices: str) -> AfterValidator:
    """For ``Annotated[str, one_of("a", "b")]``, in any letter case."""

    def check(value: str) -> str:
        if tidy(value) not in choices:
            raise ValueError(f"{quote(value)} is not allowed; {suggest(value, choices)}")
        return tidy(value)

    return AfterValidator(check)


def sized(low: int, high: int) -> AfterValidator:
    """For ``Annotated[list[T], sized(1, 8)]``, or a table."""

    def check(value: Any) -> Any:
        if not low <= len(value) <= high:
            wanted = low if low == high else f"from {low} to {high}"
            raise ValueError(f"must have {wanted} entries, not {len(value)}")
        return value

    return AfterValidator(check)


def _check_name(value: str) -> str:
    name = tidy(value)
    spelt = all(unicodedata.category(c)[0] in _LETTERS or c in _INSIDE_NAMES for c in name)
    if not (spelt and len(name) <= _MAX_NAME and re.match(r"\w", name)):
        raise ValueError(f"{quote(value)} is no name: use up to 40 letters, digits, spaces, _ - '")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


def by_seat(key: str, value: int | Sequence[int], players: int) -> list[int]:
    """One value for each seat, from a parameter that takes one number or a list."""
    if isinstance(value, int):
        return [value] * players
    if len(value) != players:
        raise RulesError(f"{key}: has {len(value)} entries for {players} players; give one a seat")
    return list(value)


def index_of(key: str, name: str, names: Iterable[str]) -> int:
    """Where `name`, given under `key`, stands among `names`."""
    known = list(names)
    if name not in known:
        raise RulesError(f"{key}: {quote(name)} is unknown; {suggest(name, known)}")
    return known.index(name)


def distinct(key: str, names: Iterable[object]) -> None:
    """Refuse a list, given under `key`, that names something twice."""
    seen = set()
    for name in names:
        if name in seen:
            raise RulesError(f"{key}: {quote(name)} appears twice")
        seen.add(name)


def validate(schema: type[M], values: Mapping[str, Any], known: Mapping[str, Any]) -> M:
    """Validate `values`, or say in one line what is wrong. `known` suggests the right keys."""
    try:
        return schema.model_validate(values)
    except ValidationError as failure:
        # A wrong key comes first. Suggestions are slow, so only a few errors are explained.
        errors = sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        problems = [_explain(dict(error), values, known) for error in errors[:_MAX_EXPLAINED]]
        raise MeepleError(min(problems, key=lambda problem: problem[0])[1]) from None


def missing_keys(schema: type[BaseModel], values: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """The path of each key that `schema` requires and `values` lack."""
    try:
        schema.model_validate(values)
    except ValidationError as failure:
        errors = (error for error in failure.errors() if error["type"] == "missing")
        return [tuple(map(str, error["loc"])) for error in errors]
    return []


def _explain(error: dict[str, Any], values: Any, known: Any) -> tuple[tuple[bool, int], str]:
    """A message, and a rank that puts a wrong key first and then the deepest cause."""
    path = []
    siblings = []
    new_entry = ""
    for step in error["loc"]:
        in_table = isinstance(values, Mapping) and (step in values or error["type"] == "missing")
        if in_table:
            siblings = list(known) if isinstance(known, Mapping) else []
            if (
                siblings
                and step in values
                and step not in siblings
                and error["type"] != "extra_forbidden"
            ):
                new_entry = f" ({quote(step)} is a new entry; {suggest(step, siblings)})"
            values = values.get(step)
            known = known.get(step) if siblings else None
        elif isinstance(values, list) and isinstance(step, int) and step < len(values):
            values = values[step]
            known = known[0] if isinstance(known, list) and known else None
        else:
            continue  # pydantic's name for one side of a union
        path.append(str(step) if str(step).isprintable() else quote(step))
    if error["type"] == "extra_forbidden":
        reason = "unknown key" + (f"; {suggest(path[-1], siblings)}" if siblings else "")
    elif error["type"] == "missing":
        reason = "is missing"
    elif error["type"] == "value_error":
        reason = str(error["ctx"]["error"])
    else:
        wanted = re.sub(r"dictionary( or instance of \w+)?", "table", error["msg"])
        reason = f"{wanted.replace('Input should', 'must').partition(',')[0]}"
        reason += f", not {quote(error['input'])}"
    reason += new_entry
    rank = (error["type"] != "extra_forbidden", -len(path))
    return rank, f"{'.'.join(path)}: {reason}" if path else reason
