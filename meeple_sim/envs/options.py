"""The options that the environments share, and their checks."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, TypedDict

from meeple_sim.agent.lookup import name_together
from meeple_sim.agent.specs import AgentSpec, Spec, hold_spec, stored_version_of
from meeple_sim.engine.contract import Axis, Definition, Feature
from meeple_sim.engine.features import observation_slices
from meeple_sim.engine.setup import find_game
from meeple_sim.envs.rule_sets import Draw, RuleSet, RuleSets
from meeple_sim.errors import MeepleError, checked_int, quote, require, unknown
from meeple_sim.game import Game, resolve_game
from meeple_sim.rules.editions import StoredVersion

GameSource = str | Definition | Game

RULES = "rules"  # the part of an observation that `observe_rules` adds
REWARDS = ("win", "score", "rank")
RENDER_MODES = ("ansi", "rgb_array", "human")


class Options(TypedDict, total=False):
    """What every environment takes."""

    players: int | None
    rules: RuleSet | Sequence[RuleSet] | Draw
    observe_rules: bool | Mapping[str, Sequence[Any]]
    overrides: Mapping[str, Any] | None
    reward: str
    illegal: str
    render_mode: str | None


class LearnerOptions(Options, total=False):
    """What an environment also takes when the learner has one seat."""

    opponents: Spec | Sequence[Spec]
    seat: int | Literal["random"]


@dataclass(frozen=True)
class Settings:
    """Checked options."""

    game: Game  # where the rules vary, under the first of them
    rule_sets: RuleSets
    reward: str
    raise_on_illegal: bool
    render_mode: str | None
    self_play: bool
    opponents: tuple[AgentSpec, ...]  # clockwise from the learner; none in self-play
    seat: int | None  # None: drawn for each episode

    @cached_property
    def features(self) -> list[Feature]:
        """The game's, and then any that `observe_rules` adds."""
        labels = self.rule_sets.labels
        shown = [Feature(RULES, (Axis("key", labels),))] if labels else []
        return [*self.game.layout.features, *shown]

    @cached_property
    def observation_size(self) -> int:
        return self.game.observation_size + len(self.rule_sets.labels)

    @property
    def observation_slices(self) -> dict[str, slice]:
        return observation_slices(self.features)


def read_options(
    source: GameSource, options: Mapping[str, Any], *, self_play: bool, edition: int | None = None
) -> Settings:
    """`edition` is the one to which a Gymnasium id is bound."""
    known = (Options if self_play else LearnerOptions).__annotations__
    for name in options:
        if name not in known:
            if name in LearnerOptions.__annotations__:
                raise MeepleError(f"{name} does not apply here, where you move for every seat")
            raise MeepleError(unknown("option", name, known))
    opponents = options.get("opponents", "random")
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        opponents = [opponents]
    name_together(opponents)
    bound = None if edition is None else _bound_version(source, edition)
    version = bound or stored_version_of(opponents)
    overrides = deepcopy(options.get("overrides"))  # drawn rules are loaded later
    load = partial(_load, source, options.get("players"), overrides, version)
    rule_sets = RuleSets(options.get("rules"), options.get("observe_rules", False), load)
    game = rule_sets.games[0]
    render_mode = options.get("render_mode")
    return Settings(
        game=game,
        rule_sets=rule_sets,
        reward=_choice("reward", options.get("reward", "win"), REWARDS),
        raise_on_illegal=_raises(options.get("illegal", "forfeit")),
        render_mode=None if render_mode is None else _render_mode(render_mode),
        self_play=self_play,
        opponents=() if self_play else _opponents(game, opponents),
        seat=_seat(game, options.get("seat", "random")),
    )


def checked_reset_options(options: object, *known: str) -> Mapping[str, Any]:
    """The `options` of a ``reset``, if it holds no key that would be ignored."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise MeepleError(f"the options of reset must be a dict, not {quote(options)}")
    for name in options:
        if name not in known:
            raise MeepleError(
                f"reset has no option {quote(name)}: a vector environment's takes 'reset_mask', "
                "and all others are given when the environment is made"
            )
    return options


def _load(
    source: GameSource,
    players: int | None,
    overrides: Mapping[str, Any] | None,
    version: StoredVersion | None,
    rules: RuleSet,
) -> Game:
    if not isinstance(rules, Game):
        return resolve_game(source, players, rules, overrides, version)
    definition = source.definition if isinstance(source, Game) else find_game(source)
    require(rules.definition is definition, f"{rules!r} is no rule set of {definition.name}")
    if version and version.binding:
        rules.require_version(version.version, "this environment id is")
    return resolve_game(rules, players, None, overrides)


def _bound_version(source: GameSource, edition: int) -> StoredVersion:
    book = (source.definition if isinstance(source, Game) else find_game(source)).rulebook
    version = book.version_of(book.checked_edition(edition))
    if isinstance(source, Game):
        source.require_version(version, "this environment id is")
    return StoredVersion(version, "this environment id", binding=True)


def _choice(what: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise MeepleError(unknown(what, value, choices))
    return value


def _raises(policy: object) -> bool:
    return _choice("illegal-action policy", policy, ("forfeit", "raise")) == "raise"


def _render_mode(mode: object) -> str:
    return _choice("render_mode", mode, RENDER_MODES)


def _opponents(game: Game, specs: Sequence[Spec]) -> tuple[AgentSpec, ...]:
    rivals = game.players - 1
    require(
        len(specs) in (1, rivals),
        f"opponents must be one spec, or {rivals} for {game.players} players, not {len(specs)}",
    )
    held = tuple(map(hold_spec, specs))
    return held if len(held) == rivals else held * rivals


def _seat(game: Game, seat: object) -> int | None:
    if not isinstance(seat, str):
        return checked_int("seat", seat, 0, game.players - 1)
    require(seat == "random", f"seat must be a whole number or 'random', not {quote(seat)}")
    return None
