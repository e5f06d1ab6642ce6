"""The specs that name agents, such as ``mcts:sims=500,ban=build *`` or ``my_module:MyAgent``."""

import inspect
import pickle
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from meeple_sim import registry
from meeple_sim.agent import lookup, own
from meeple_sim.agent.contract import AgentDefinition, AgentFactory
from meeple_sim.agent.fitting import Fit, Fitting, spooled
from meeple_sim.agent.own_code import code_digest
from meeple_sim.agent.own_data import data_digests
from meeple_sim.agent.releases import SHIPPED
from meeple_sim.agent.view import BatchedAgent, PythonAgent
from meeple_sim.errors import (
    MeepleError,
    announce,
    checked_number,
    printable,
    quote,
    require,
    tidy,
    unknown,
)
from meeple_sim.files import file_hash
from meeple_sim.game import Game
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.reading import (
    is_toml,
    parse_typed,
    parse_value,
    split_assignments,
    write_value,
)
from meeple_sim.rules.schema import Section, validate

# Text, or a user's own agent itself.
Spec = str | Callable[..., Any] | PythonAgent | BatchedAgent | AgentFactory

CODE = "code"  # among the hashes of a user's own agent
USUAL_LEAN = 0.5
_COMMON = _BAN, _FAVOUR, _LEAN, _NAME = "ban", "favour", "lean", "name"  # options of every agent
_SEPARATOR = "|"  # of patterns
_OWN = re.compile(r"\s*(?P<module>[\w.]+)\s*:\s*(?P<name>[^\W\d][\w.]*)\s*(?::(?P<options>.*))?")
_OPENINGS = '"[{'
# A comma inside a file's name starts no new option.
_NEXT_OPTION = re.compile(r",(?=\s*(?:\w+\s*=|,|$))")


@dataclass(frozen=True)
class AgentSpec:
    """A parsed spec. Equal specs play alike."""

    definition: AgentDefinition[Any, Any]
    options: Section
    ban: tuple[str, ...] = ()
    favour: tuple[str, ...] = ()
    lean: float | None = None  # as given
    name: str = ""

    @property
    def label(self) -> str:
        """The spec in tidy form, with only the options that were given."""
        given = self.options.model_dump(mode="json", exclude_unset=True)
        common = (_SEPARATOR.join(self.ban), _SEPARATOR.join(self.favour), self.lean, self.name)
        for key, value in zip(_COMMON, common, strict=True):
            given |= {} if value in ("", None) else {key: value}
        return write_spec(self.definition.name, given)

    @property
    def title(self) -> str:
        """What tables call it."""
        return self.name or self.label

    @property
    def leaning(self) -> float:
        """The chance that a decision is narrowed to the favoured choices."""
        return (USUAL_LEAN if self.lean is None else self.lean) if self.favour else 0.0

    @property
    def is_own(self) -> bool:
        """Whether it names a user's code, which has no version."""
        return ":" in self.definition.name

    def banning(self, patterns: str) -> "AgentSpec":
        """Another agent, so it has no name."""
        ban = tuple(dict.fromkeys(self.ban + _patterns(_BAN, patterns)))
        return replace(self, ban=ban, name="")

    def changing(self, **options: object) -> "AgentSpec":
        """With these options, and no name. They are checked when its label is parsed."""
        return replace(self, options=self.options.model_copy(update=options), name="")

    @property
    def searches(self) -> bool:
        return self.definition.searches(self.options)

    @property
    def is_batched(self) -> bool:
        return self.definition.batch_size is not None

    @property
    def batch_size(self) -> int:
        """How many games it would like to be played side by side."""
        return find(self.options) if (find := self.definition.batch_size) else 1

    @property
    def has_members(self) -> bool:
        return self.definition.members is not None

    @property
    def learns(self) -> bool:
        """Whether it is fitted to the game before it plays, since it names no weights."""
        return self.definition.fitting is not None and not dict(self.options)["path"]

    def fitting(self, game: Game, fit: Fit) -> Fitting | None:
        """The training that it needs first, if any."""
        if (find := self.definition.fitting) is None:
            return None
        if self.learns:
            return find(game, fit)
        if dict(self.options)["path"] != SHIPPED and (mismatch := self.mismatch(game)):
            announce(f"{self.title} was trained for {mismatch}, and plays as it is.")
        return None

    @property
    def takes_shipped(self) -> bool:
        """Whether it plays or goes on from the shipped weights, which a release may replace."""
        return self.definition.fitting is not None and dict(self.options)["path"] in ("", SHIPPED)

    def playing(self, weights: bytes | None, shipped: str = SHIPPED) -> "AgentSpec":
        """If it `learns`: with the `weights` of its fitting, or else the `shipped` ones."""
        if weights and self.learns:
            return self.changing(path=str(spooled(weights)))
        return self.changing(path=shipped) if self.takes_shipped else self

    def fitted(self, game: Game) -> "AgentSpec":
        """Ready to play `game`, after any training."""
        fitting = self.fitting(game, Fit())
        return self.playing(fitting.trained(None, True) if fitting else None)

    def mismatch(self, game: Game) -> str:
        """What its weights were trained for, if not this game."""
        return find(game, self.options) if (find := self.definition.mismatch) else ""

    def members(self, game: Game) -> list[int]:
        """Those of its panel that may be drawn to a seat; none if it has no panel."""
        return list(find(game, self.options)) if (find := self.definition.members) else []

    def file_paths(self, game: Game) -> dict[str, str | Path]:
        """By the option that names each."""
        paths = {key: getattr(self.options, key) for key in self.definition.files}
        paths |= self.definition.locate(game, self.options) if self.definition.locate else {}
        return {key: path for key, path in paths.items() if path}

    def file_hashes(self, game: Game) -> dict[str, str]:
        return {key: file_hash(path) for key, path in self.file_paths(game).items()}

    def code(self) -> str:
        """The digest of a user's own agent, which stands in for a version."""
        return code_digest(self.definition.source)

    def own_digests(self, game: Game) -> dict[str, str]:
        """Of a user's agent: its `code`, and what it has loaded."""
        if not self.is_own:
            return {}
        return {CODE: self.code()} | data_digests(self.definition, game, self.options)

    def version(self, game: Game) -> int:
        """Rises whenever it could choose otherwise in this game, and in no other case."""
        revisions = game.definition.agents.heuristic_version - 1
        return self.definition.version + revisions * self.definition.consults_heuristic

    def to_dict(self, game: Game) -> dict[str, Any]:
        definition = self.definition
        return {
            "spec": self.label,
            "name": definition.name,
            "version": self.version(game),
            "options": self.options.model_dump(mode="json"),
            "ban": list(self.ban),
            "favour": list(self.favour),
            "lean": self.leaning,
            "title": self.name,
            "members": self.members(game),
            "trained_for": self.mismatch(game),
            "hashes": self.file_hashes(game) | self.own_digests(game),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.definition.name.startswith((f"{registry.MAIN}:", f"{lookup.MEMORY}:")):
            return parse_spec, (self.label,)
        import cloudpickle  # no other process could import it, so it travels whole

        return _unpickle, (self.label, cloudpickle.dumps(self.definition.source))


def _unpickle(label: str, pickled: bytes) -> AgentSpec:
    module, name, *listed = label.split(":", 2)
    return _with_options(own.define(f"{module}:{name}", pickle.loads(pickled)), "".join(listed), {})


def stored_version_of(specs: Iterable[object]) -> StoredVersion | None:
    """The first of these agents' files that was made under some rules version."""
    parsed = [hold_spec(spec) for spec in specs]
    found = (find(spec.options) for spec in parsed if (find := spec.definition.stored_version))
    return next(filter(None, found), None)


def check_names(specs: Iterable[AgentSpec]) -> None:
    """Refuse two different agents that a table would show as one."""
    labels: dict[str, str] = {}
    for spec in specs:
        other = labels.setdefault(spec.title, spec.label)
        require(
            other == spec.label,
            f"two agents are named {quote(spec.title)}: {quote(other)} and {quote(spec.label)}",
        )


def write_spec(name: str, options: Mapping[str, Any]) -> str:
    """The text that `parse_spec` reads back as these options."""
    listed = ",".join(f"{key}={write_value(value)}" for key, value in options.items())
    return name + (f":{listed}" if listed else "")


def _unquoted(text: str) -> str:
    """For text that is never a number or a list."""
    return str(parse_value(text)) if text[0] == '"' and is_toml(text) else text


def _items(listed: str) -> Iterator[str]:
    """Each ``key=value``. Quotes and brackets hold a value together."""
    pieces = _NEXT_OPTION.split(listed)
    while pieces:
        if not pieces[0].strip():
            del pieces[0]
            continue
        joined = [",".join(pieces[:count]) for count in range(1, len(pieces) + 1)]
        values = (item.partition("=")[2].strip() for item in joined)
        ends = (
            at for at, value in enumerate(values) if value[:1] not in _OPENINGS or is_toml(value)
        )
        end = next(ends, 0)
        yield joined[end]
        pieces = pieces[end + 1 :]


def names_own_code(spec: str) -> bool:
    """Whether parsing `spec` would import a module that it names."""
    return _OWN.fullmatch(spec) is not None


def hold_spec(spec: object) -> AgentSpec:
    """`parse_spec`, for a caller that keeps the agent itself and never finds it again by name."""
    if not lookup.is_agent(spec):
        return parse_spec(spec)
    return _with_options(own.define(lookup.name_of(spec, by_value=True), spec), "", {})


def parse_spec(spec: object, stored: Mapping[str, Any] | None = None) -> AgentSpec:
    """`stored` are the options of a run that is played again; they stand in for the defaults."""
    if isinstance(spec, AgentSpec):
        return spec
    if lookup.is_agent(spec):
        spec = lookup.name_of(spec)
    if not isinstance(spec, str):
        raise MeepleError(f"an agent spec is text such as 'mcts:sims=500', not {quote(spec)}")
    named = _OWN.fullmatch(spec)
    # `policy:Mine` is the user's if there is a policy.py, and otherwise ours with a slip.
    if named and (
        tidy(named["module"]) not in registry.list_agents()
        or registry.is_users_module(named["module"])
    ):
        module = named["module"]
        name = named["name"]
        definition = own.define(f"{module}:{name}", lookup.find(module, name))
        return _with_options(definition, named["options"] or "", stored or {})
    name, _, listed = spec.partition(":")
    return _with_options(registry.find("agent", name), listed, stored or {})


def _with_options(
    definition: AgentDefinition[Any, Any], listed: str, defaults: Mapping[str, Any]
) -> AgentSpec:
    try:
        texts = split_assignments(_items(listed))
        keys = [key for key in _COMMON if key in texts and not _keeps(definition, key)]
        common = {key: _common_option(key, texts.pop(key)) for key in keys}
        require(_FAVOUR in common or _LEAN not in common, "lean needs a favour=PATTERN")
        return AgentSpec(definition, _options(definition, texts, defaults), **common)
    except MeepleError as error:
        raise MeepleError(f"agent {definition.name}: {error}") from None


def _keeps(definition: AgentDefinition[Any, Any], key: str) -> bool:
    """Whether the agent has an option of its own by the name of a common one."""
    if key == _BAN:
        return False
    if not inspect.isclass(definition.source):
        return key in definition.options.model_fields
    taken = inspect.signature(definition.source).parameters
    return key in taken or any(each.kind is each.VAR_KEYWORD for each in taken.values())


def _common_option(key: str, text: str) -> Any:
    if key == _LEAN:
        return checked_number(key, parse_typed(key, text), 0, 1)
    if key != _NAME:
        return _patterns(key, _unquoted(text))
    name = " ".join(unicodedata.normalize("NFC", _unquoted(text)).split())
    require(bool(name) and printable(name) == name, f"a name is plain text, not {quote(name)}")
    return name


def _options(
    definition: AgentDefinition[Any, Any], texts: Mapping[str, str], defaults: Mapping[str, Any]
) -> Section:
    fields = definition.options.model_fields
    given = {}
    for key, text in texts.items():
        if key not in fields and definition.options.model_config.get("extra") != "allow":
            raise MeepleError(unknown("option", key, [*fields, *_COMMON]))
        given[key] = _unquoted(text) if key in definition.files else parse_typed(key, text)
    options: Section = validate(definition.options, {**defaults, **given}, fields)
    return options


def _patterns(key: str, text: str) -> tuple[str, ...]:
    patterns = tuple(tidy(pattern) for pattern in text.split(_SEPARATOR))
    if not all(patterns):
        raise MeepleError(f"a {key} is a pattern such as 'build *', not {quote(text)}")
    return patterns
