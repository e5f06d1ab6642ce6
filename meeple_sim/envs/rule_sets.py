"""Rules that change from one episode to the next, and how an observation shows them."""

import pickle
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import MeepleError, RulesError, quote, require, tidy, unknown
from meeple_sim.files import file_hash, user_path
from meeple_sim.game import Game
from meeple_sim.rules.merging import merge
from meeple_sim.rules.ranges import Ranges, cells_of, holds, is_range, labels_of, leaves, ranges_of
from meeple_sim.rules.rule_set import RulesSource

RuleSet = RulesSource | Game
Draw = Callable[[np.random.Generator], RuleSet]
T = TypeVar("T")

_KEPT = 256  # drawn rule sets, so that one that comes again need not be loaded again


class Recent(Generic[T]):
    """The values that were last asked for."""

    def __init__(self) -> None:
        self._values: dict[object, T] = {}

    def get(self, key: object, make: Callable[[], T]) -> T:
        value = self._values.pop(key) if key in self._values else make()
        self._values[key] = value
        if len(self._values) > _KEPT:
            del self._values[next(iter(self._values))]
        return value


class RuleSets:
    """An environment's option `rules`: one rule set, a list of them, or a function that draws one.

    `load` makes the game of one. All must have the actions and the observation of the first.
    """

    def __init__(self, rules: Any, observed: object, load: Callable[[RuleSet], Game]) -> None:
        self._load = load
        self._draw: Draw | None = rules if callable(rules) else None
        self._drawn: Recent[Game] = Recent()
        self._lock = threading.Lock()
        self.is_drawn = callable(rules)
        self.is_list = isinstance(rules, list | tuple)
        if self._draw:
            rules = self._draw(np.random.default_rng(0))  # for the spaces
        listed = rules if self.is_list else [rules]
        require(len(listed) > 0, "rules must list at least one rule set")
        self.games: list[Game] = [load(each) for each in listed]
        self.ranges = self._ranges(observed)
        self.labels = labels_of(self.ranges)
        for number, game in enumerate(self.games):
            self._check(game, f"rule set {number}")

    @property
    def vary(self) -> bool:
        return self.is_list or self.is_drawn

    def draw(self, key: int) -> Game:
        """The game of the rules that the function gives for this randomness."""
        assert self._draw
        with self._lock:
            rules = self._draw(np.random.default_rng(key & MAX_SEED))
            return self._drawn.get(
                _identity(rules), lambda: self._check(self._load(rules), "a drawn rule set")
            )

    def cells(self, game: Game) -> list[float]:
        """What is added to an observation under these rules: a number in [0, 1] for each label."""
        values = dict(leaves(game.parameters)) if self.ranges else {}
        for key, spread in self.ranges.items():
            if not holds(spread, value := values.get(key)):
                if is_range(spread):
                    raise MeepleError(
                        f"{key} is {quote(value)}, not from {spread[0]} to {spread[1]}"
                    )
                raise MeepleError(f"{key} is {quote(value)}, not one of {quote(tuple(spread))}")
        return cells_of(self.ranges, game.parameters)

    def _check(self, game: Game, which: str) -> Game:
        first = self.games[0]
        shapes = first.feature_shapes | game.feature_shapes
        reshaped = [
            name
            for name in shapes
            if first.feature_shapes.get(name) != game.feature_shapes.get(name)
        ]
        for what, differs in (
            ("is of another game", game.definition is not first.definition),
            ("seats another number of players", game.players != first.players),
            ("has other actions", game.action_names != first.action_names),
            (f"gives {', '.join(reshaped)} another shape in the observation", reshaped),
        ):
            if differs:
                raise RulesError(f"{which} {what} than the first, so it needs its own environment")
        try:
            self.cells(game)
        except MeepleError as error:
            raise RulesError(f"{which} lies outside observe_rules: {error}") from None
        return game

    def _ranges(self, observed: object) -> Ranges:
        if observed is False:
            return {}
        if observed is True:
            ranges = ranges_of(game.parameters for game in self.games)
            require(
                bool(ranges),
                "observe_rules=True needs a list of rule sets that differ; otherwise give each "
                "key's range, as in observe_rules={'KEY': (LOW, HIGH)}",
            )
            return {key: tuple(spread) for key, spread in ranges.items()}
        if not isinstance(observed, Mapping):
            raise MeepleError(f"observe_rules must be a bool or a dict, not {quote(observed)}")
        keys = list({key: None for game in self.games for key, _ in leaves(game.parameters)})
        return {_known(key, keys): _checked(key, spread) for key, spread in observed.items()}

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle  # the function is often a lambda

        return vars(self) | {"_draw": cloudpickle.dumps(self._draw), "_drawn": None, "_lock": None}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        draw = pickle.loads(saved["_draw"])
        vars(self).update(saved, _draw=draw, _drawn=Recent(), _lock=threading.Lock())


def _identity(rules: RuleSet) -> object:
    if isinstance(rules, Game):
        return rules
    if isinstance(rules, Mapping | None):
        return repr(merge(None, rules))
    path = user_path(str(rules))  # a file may have been written again
    return file_hash(path) if path.is_file() else repr(rules)


def _known(key: object, keys: Sequence[str]) -> str:
    if tidy(str(key)) not in keys:
        raise MeepleError(f"observe_rules has an {unknown('key', key, keys)}")
    return tidy(str(key))


def _checked(key: object, spread: Any) -> tuple[Any, ...]:
    valid = isinstance(spread, list | tuple) and len(spread) > 0
    if valid and is_range(spread):
        valid = len(spread) == 2 and -np.inf < spread[0] < spread[1] < np.inf
    wanted = "a low and a higher number, or a list of texts"
    require(valid, f"observe_rules must give {key} {wanted}, not {quote(spread)}")
    return tuple(spread)
