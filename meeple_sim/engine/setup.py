"""A definition, a rule set and a number of players, and the names and sizes that follow."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from meeple_sim import registry
from meeple_sim.compiled import Bytes, Int32, UInt8, array_of, bytes_of, dtype_of, new_array
from meeple_sim.engine import features
from meeple_sim.engine.arrays import SPARE_SLOTS, Actions
from meeple_sim.engine.contract import Definition, GameDefinition
from meeple_sim.engine.entries import kernels_of
from meeple_sim.engine.table import Engine, Entries, Standings, Stretch
from meeple_sim.errors import IllegalActionError, MeepleError, checked_int, tidy, unknown
from meeple_sim.rules.rule_set import RulesSource, blame, changes_from_shipped, load_rules


def find_game(game: "str | Definition") -> Definition:
    return game if isinstance(game, GameDefinition) else registry.find("game", game)


class Setup:
    """All of a `Game` but its states."""

    def __init__(
        self,
        name: "str | Definition",
        players: int | None,
        rules: RulesSource,
        overrides: Mapping[str, Any] | None,
    ) -> None:
        self.source = name  # as `load_game` was given it
        self.definition = definition = find_game(name)
        self.name, self.title, self.version = definition.name, definition.title, definition.version
        counts = definition.player_counts
        players = definition.default_players if players is None else players
        self.players = checked_int(f"players for {self.title}", players, counts[0], counts[-1])
        self._rule_set = load_rules(definition.rulebook, rules, overrides)
        self.config = self._rule_set.config
        self.rules_record = definition.rules()
        try:
            self.layout = definition.prepare(self.config, self.players, self.rules_record)
        except MeepleError as error:
            raise blame(error, rules, overrides) from None
        self.action_names = tuple(self.layout.actions)
        self.num_actions = len(self.action_names)
        self._action_ids = {name: action for action, name in enumerate(self.action_names)}
        self.score_part_names = dtype_of(definition.score).names or ()
        self.observation_slices = features.observation_slices(self.layout.features)
        self.observation_size: int = max(part.stop for part in self.observation_slices.values())
        self.statistic_columns = features.statistic_columns(self.layout.statistics)
        self.state_size = dtype_of(definition.state).itemsize
        self.kernels = kernels_of(definition)

    @property
    def rules(self) -> dict[str, Any]:
        """Every rule in force, as plain data."""
        return self._rule_set.to_dict()

    @property
    def rule_changes(self) -> dict[str, Any]:
        """The values, by dotted key, that differ from the shipped rules."""
        return changes_from_shipped(self.definition.rulebook, self._rule_set)

    @property
    def stand_ins(self) -> dict[str, str]:
        """The components and rulings in play that are not the printed game's."""
        origins = self._rule_set.origins.items()
        return {key: entry.what or key for key, entry in origins if entry.origin == "stand-in"}

    def action_name(self, action: int) -> str:
        return self.action_names[self.action_id(action)]

    def action_id(self, action: int | str) -> int:
        """The id of an action, given its name or its id."""
        if isinstance(action, str):
            if tidy(action) not in self._action_ids:
                raise IllegalActionError(unknown("action", action, self.action_names))
            return self._action_ids[tidy(action)]
        try:
            return checked_int("an action id", action, 0, self.num_actions - 1)
        except MeepleError as error:
            raise IllegalActionError(str(error)) from None

    def checked_seat(self, seat: object) -> int:
        return checked_int("seat", seat, 0, self.players - 1)

    @cached_property
    def engine(self) -> Engine:
        """The game as kernels see it. The first use loads or compiles them."""
        definition, layout = self.definition, self.layout
        observed = features.observed_stretches(definition.observation, layout.features)
        statistics = definition.statistics
        measured = features.measured_cells(statistics, layout.statistics) if statistics else []
        return Engine(
            entries=Entries(**{name: kernel.address for name, kernel in self.kernels.items()}),
            rules=bytes_of(self.rules_record),
            players=self.players,
            observation_size=self.observation_size,
            observed=array_of(Stretch, observed),
            measured=array_of(Int32, measured),
        )

    def new_state_memory(self) -> Bytes:
        return new_array(UInt8, self.state_size)

    def new_action_buffer(self) -> Actions:
        return new_array(Int32, self.num_actions + SPARE_SLOTS)

    def new_standings(self) -> Standings:
        return Standings(parts=new_array(Int32, self.players * len(self.score_part_names)))

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Setup)
            and (self.definition, self.players) == (other.definition, other.players)
            and (self.action_names, self.config) == (other.action_names, other.config)
        )

    def __hash__(self) -> int:
        return hash((self.name, self.players))
