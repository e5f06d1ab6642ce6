"""House rules: a named variant of a game, in which some of its functions are replaced."""

import inspect
import pickle
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from meeple_sim.compiled import is_jit
from meeple_sim.compiled.references import returns_nothing
from meeple_sim.engine.additions import HOUSE, Additions, Counter, Named, Parameter, with_parameters
from meeple_sim.engine.contract import Definition, GameDefinition
from meeple_sim.engine.counters import with_counters
from meeple_sim.engine.finding import dotted, importable
from meeple_sim.engine.rewriting import rewritten
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import MeepleError, quote, require
from meeple_sim.rules.editions import Rulebook

Replacements = Mapping[Callable[..., Any], Callable[..., Any]]

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_EMPTY = inspect.Parameter.empty
_travelled: dict[bytes, "Variant"] = {}  # so that each process makes one once


@dataclass(frozen=True, kw_only=True, eq=False)
class Variant(GameDefinition[Any, Any, Any]):
    parent: Definition
    replacements: Replacements  # its own, without its parent's
    added: Additions  # likewise
    additions: Additions  # with its parent's

    @property
    def lineage(self) -> tuple[Definition, ...]:
        return self, *self.parent.lineage

    @property
    def house_rules(self) -> dict[Callable[..., Any], Callable[..., Any]]:
        return {**self.parent.house_rules, **self.replacements}

    @property
    def rulebook(self) -> Rulebook:
        return replace(super().rulebook, house_changes=self.additions.changes)

    def __reduce__(self) -> tuple[Any, ...]:
        if address := importable(self):
            return find_game, (address,)
        import cloudpickle  # no other process can import a notebook's cell, so its code travels

        source = importable(self.parent) or self.parent
        pickled = cloudpickle.dumps((source, self.name, self.replacements, self.title, self.added))
        _travelled[pickled] = self
        return _unpickle, (pickled,)


def _unpickle(pickled: bytes) -> Definition:
    if pickled not in _travelled:
        _travelled[pickled] = _make(*pickle.loads(pickled))
    return _travelled[pickled]


def additions_of(definition: Definition) -> Additions:
    """All that its house rules add to the game that they began from."""
    return definition.additions if isinstance(definition, Variant) else Additions()


def is_counter(definition: Definition, trait: str) -> bool:
    """Whether one of `Setup.trait_names` reads a house rule's counter."""
    counters = additions_of(definition).counters
    return any(re.fullmatch(rf"{HOUSE}[._]{key}(\.\d+)?", trait) for key in counters)


def variant(
    parent: "str | Definition",
    name: str,
    replacements: Replacements,
    title: str = "",
    *,
    parameters: Mapping[str, Parameter] | None = None,
    names: Mapping[str, Named] | None = None,
    counters: Mapping[str, Counter] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Definition:
    """`parent`, with each key of `replacements` replaced by its value wherever it is called.

    A replacement takes the original's parameters, and may call it. The parent stays as it is.

    The keys of `parameters` and `names` become fields of ``rules.house``, and those of `counters`
    fields of ``state.house``. `overrides` change the parent's shipped rules, as to add a card.
    """
    changes = (overrides,) if overrides else ()
    added = Additions(parameters or {}, names or {}, counters or {}, changes)
    try:
        return _make(parent, name, replacements, title, added)
    except MeepleError as error:
        raise MeepleError(f"variant {quote(name)}: {error}") from None


def _make(
    source: "str | Definition", name: str, replacements: Replacements, title: str, added: Additions
) -> Variant:
    parent = find_game(source)
    valid = isinstance(name, str) and _NAME.fullmatch(name)
    require(bool(valid), "its name must be lower-case letters, digits and '_', from a letter")
    require(all(name != each.name for each in parent.lineage), "it needs a name of its own")
    require(
        isinstance(replacements, Mapping) and len(replacements) > 0,
        "give it a dict such as {original: replacement}",
    )
    for original, replacement in replacements.items():
        _check_fit(original, replacement)
    root = parent.lineage[-1]
    additions = additions_of(parent).then(added, root)
    parts = root.parts
    in_force = {**parent.house_rules, **replacements}
    values, reached = rewritten(list(parts.values()), in_force, name)
    for original in replacements:
        require(original in reached, f"{parent.name} never calls {dotted(original)}")
    title = title or f"{parent.title} ({name.replace('_', ' ')})"
    made: dict[str, Any] = dict(zip(parts, values, strict=True))
    made |= with_parameters(made, additions)
    made |= with_counters(made, additions.counters)
    # All of it, since a house rule may store what the parent's code then uses as an index.
    made.update(name=name, title=title, check_bounds=True)
    return Variant(
        **made, parent=parent, replacements=dict(replacements), added=added, additions=additions
    )


def _check_fit(original: Any, replacement: Any) -> None:
    if not isinstance(original, FunctionType):
        raise MeepleError(f"import the function to replace and give that, not {quote(original)}")
    old = original.__name__
    if not isinstance(replacement, FunctionType):
        raise MeepleError(f"{old} must be replaced by a function, not {quote(replacement)}")
    code = replacement.__code__
    new = f"{replacement.__name__} ({code.co_filename}, line {code.co_firstlineno})"
    require(replacement is not original, f"{old} is replaced by itself; give yours another name")
    require(is_jit(replacement) or not is_jit(original), f"{new} must be marked @jit, as {old} is")
    wanted = inspect.signature(original)
    given = inspect.signature(replacement)
    require(
        _takes_alike(wanted, given),
        f"{new} must take {_written(wanted)}, as {old} does, not {_written(given)}",
    )
    require(
        returns_nothing(original) or not returns_nothing(replacement),
        f"{new} must return a value on every path, as {old} does",
    )


def _takes_alike(wanted: inspect.Signature, given: inspect.Signature) -> bool:
    """Names may differ, unless they are the original's in another order."""
    olds = wanted.parameters.values()
    news = given.parameters.values()
    return len(olds) == len(news) and all(
        old.kind == new.kind
        and (old.name == new.name or new.name not in wanted.parameters)
        and (old.default is _EMPTY or new.default is not _EMPTY)
        and not _are_other_classes(old.annotation, new.annotation)
        for old, new in zip(olds, news, strict=True)
    )


def _are_other_classes(first: Any, second: Any) -> bool:
    known = all(isinstance(each, type) and each not in (_EMPTY, Any) for each in (first, second))
    return known and first is not second


def _written(signature: inspect.Signature) -> str:
    """Without the modules of its annotations."""
    return re.sub(r"\b(\w+\.)+(?=[^\W\d])", "", str(signature.replace(return_annotation=_EMPTY)))
