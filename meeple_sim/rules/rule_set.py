"""A complete, validated set of rules, and where each part of it comes from."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from meeple_sim.errors import MeepleError, RulesError, quote, suggest, tidy
from meeple_sim.files import user_path
from meeple_sim.rules.merging import differences, merge
from meeple_sim.rules.reading import read_toml
from meeple_sim.rules.schema import Section, index_of, one_of, validate

FORMAT = 1
HEADER_KEYS = {"format", "game", "complete", "origins"}

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Rulebook:
    """What a game ships: its rules file, and the schema of that."""

    name: str
    schema: type[Section]
    rules_file: Path


class Origin(Section):
    origin: Annotated[str, one_of("published", "stand-in")]
    what: str = ""


class _Origins(Section):
    origins: dict[str, Origin]


@dataclass(frozen=True)
class RuleSet:
    config: Any  # an instance of the game's schema
    origins: Mapping[str, Origin]
    game: str

    def to_dict(self) -> dict[str, Any]:
        """The whole document, which `load_game` takes as ``rules=``."""
        origins = {key: origin.model_dump() for key, origin in self.origins.items()}
        return {
            "format": FORMAT,
            "game": self.game,
            "complete": True,
            **self.parameters(),
            "origins": origins,
        }

    def parameters(self) -> dict[str, Any]:
        values: dict[str, Any] = self.config.model_dump(
            mode="json", by_alias=True, exclude_none=True
        )
        return values


def presets(game: Rulebook) -> dict[str, Path]:
    return {path.stem: path for path in sorted(game.rules_file.parent.glob("presets/*.toml"))}


def load_rules(game: Rulebook, source: RulesSource, overrides: Mapping[str, Any] | None) -> RuleSet:
    """The shipped rules with a preset, file or dict over them, and `overrides` over that."""
    if overrides is not None and not isinstance(overrides, Mapping):
        raise RulesError(f"overrides must be a dict of rule keys, not {quote(overrides)}")
    is_file = source is not None and not isinstance(source, Mapping)
    changes: Any = read_toml(_locate(game, source)) if is_file else source or {}
    try:
        return _validate(game, merge(_overlay(_shipped(game), changes), overrides or {}))
    except MeepleError as error:
        raise blame(error, source, overrides) from None


def _overlay(shipped: dict[str, Any], changes: Mapping[str, Any]) -> Any:
    given = merge(None, changes)
    complete = given.get("complete", False)
    if not isinstance(complete, bool):
        raise RulesError(f"complete: must be true or false, not {quote(complete)}")
    # A parameter that a later release added keeps its shipped value, even in a complete document.
    replaced = given.keys() - HEADER_KEYS if complete else set()
    return merge({key: value for key, value in shipped.items() if key not in replaced}, changes)


def changes_from_shipped(game: Rulebook, rules: RuleSet) -> dict[str, Any]:
    return differences(load_rules(game, None, None).parameters(), rules.parameters())


def blame(
    error: MeepleError, source: RulesSource, overrides: Mapping[str, Any] | None
) -> RulesError:
    """`error`, led by the name of the rules file unless an override set the key at fault."""
    key = str(error).partition(":")[0].partition(".")[0]
    overridden = any(tidy(str(name)).partition(".")[0] == key for name in overrides or ())
    from_file = isinstance(source, str | os.PathLike) and not overridden
    return RulesError(f"{source}: {error}" if from_file else f"rule {error}")


@functools.cache
def _shipped(game: Rulebook) -> dict[str, Any]:
    document: dict[str, Any] = merge(None, read_toml(game.rules_file))
    return document


def _locate(game: Rulebook, source: object) -> Path:
    known = presets(game)
    if isinstance(source, str) and tidy(source) in known:
        return known[tidy(source)]
    if not isinstance(source, str | os.PathLike):
        raise RulesError(f"rules must be a path, a preset's name or a dict, not {quote(source)}")
    if not (path := user_path(source)).exists():
        hint = f"; among presets, {suggest(source, known)}" if known else ""
        raise RulesError(f"there is no rules file or preset {str(source)!r}{hint}")
    return path


def _validate(game: Rulebook, document: dict[str, Any]) -> RuleSet:
    shipped = _shipped(game)
    if document.get("format") != FORMAT:
        raise RulesError(
            f"format: this release reads format {FORMAT}, not {quote(document.get('format'))}"
        )
    if tidy(str(document.get("game"))) != game.name:
        raise RulesError(
            f"game: these rules are for {quote(document.get('game'))}, not {game.name}"
        )
    body = {key: value for key, value in document.items() if key not in HEADER_KEYS}
    config = validate(game.schema, body, shipped)
    origins = validate(_Origins, {"origins": document.get("origins", {})}, shipped).origins
    for key in origins:
        index_of("origins", key, shipped["origins"])
    for key in shipped["origins"]:
        if key not in origins:
            raise RulesError(f"origins.{key}: is missing")
    return RuleSet(config, origins, game.name)
