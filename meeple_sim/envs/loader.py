"""The rule sets and opponents with which one thread plays its games."""

from meeple_sim.agent.seats import Chooser, new_chooser, under_rules
from meeple_sim.compiled import Float32, array_of, as_numpy, callback, new_array
from meeple_sim.envs.options import Settings
from meeple_sim.envs.records import Drawing, LoadedRules
from meeple_sim.envs.rule_sets import Recent
from meeple_sim.game import Game


class Loader:
    """Its arrays are those of an `EnvBatch`."""

    def __init__(self, settings: Settings, size: int) -> None:
        self._settings = settings
        sets = settings.rule_sets
        self._specs = {spec.label: spec for spec in settings.opponents}
        first = sets.games[0]
        # A search's views are of one rule set, so where those vary it is asked game by game.
        self._choosers = {
            label: new_chooser(
                spec.fitted(first), first, slots=1 if spec.searches and sets.vary else size
            )
            for label, spec in self._specs.items()
        }
        self.pauses = any(chooser.pauses for chooser in self._choosers.values())
        loaded = [self._with(first, self._choosers), *map(self._load, sets.games[1:])]
        self.first = loaded[0]
        self.rule_sets = array_of(LoadedRules, loaded if sets.is_list else [])
        self.drawing = new_array(Drawing, int(sets.is_drawn))
        # Where a function draws the rules, each slot has a row of its own.
        self.drawn: dict[int, tuple[Game, LoadedRules]] = {}
        self._recent: Recent[tuple[Game, LoadedRules]] = Recent()
        if sets.is_drawn:
            self.rule_sets = new_array(LoadedRules, size)
            self._rows = as_numpy(self.rule_sets)
            self._rows[:] = as_numpy(self.first)
            self.drawing[0].draw = callback(self._draw)

    def put(self, slot: int, game: Game) -> None:
        """Give a slot the rules that were drawn for it."""
        entry = self._recent.get(id(game), lambda: (game, self._load(game)))
        # Through NumPy, since an array of records would keep alive all that it was ever given.
        self._rows[slot] = as_numpy(entry[1])
        self.drawn[slot] = entry

    def _draw(self) -> None:
        drawing = self.drawing[0]
        self.put(drawing.slot, self._settings.rule_sets.draw(drawing.key))
        drawing.done = True

    def _load(self, game: Game) -> LoadedRules:
        choosers = {
            label: under_rules(self._choosers[label], spec, game)
            for label, spec in self._specs.items()
        }
        return self._with(game, choosers)

    def _with(self, game: Game, choosers: dict[str, Chooser]) -> LoadedRules:
        opponents = self._settings.opponents
        return LoadedRules(
            engine=game.plain_engine,
            forfeit_score=game.forfeit_score,
            opponents=array_of(Chooser, [choosers[spec.label] for spec in opponents]),
            shown=array_of(Float32, self._settings.rule_sets.cells(game)),
        )
