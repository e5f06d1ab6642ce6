"""A definition, a rule set and a number of players, and the names and sizes that follow."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from meeple_sim import registry
from meeple_sim.compiled import (
    Array,
    Bytes,
    Float32,
    Int32,
    UInt8,
    array_of,
    bytes_of,
    dtype_of,
    new_array,
)
from meeple_sim.engine import features
from meeple_sim.engine.arrays import SPARE_SLOTS, Actions
from meeple_sim.engine.contract import Definition, GameDefinition, Layout
from meeple_sim.engine.dispatch import Assessment, Engine, Entries, Standings, Stretch
from meeple_sim.engine.entries import kernels_of
from meeple_sim.engine.finding import dotted, import_game, supply
from meeple_sim.engine.quick import CompiledCalls, QuickCalls
from meeple_sim.errors import IllegalActionError, MeepleError, checked_int, require, tidy, unknown
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.rule_set import (
    RuleSet,
    RulesSource,
    blame,
    changes_from_shipped,
    load_rules,
    parameters_of,
)

_AGENTS = ("heuristic", "random_playout", "determinize")  # the entries that only agents call
_DIRE_GAME = 4  # times a typical score that is negative


def find_game(game: "str | Definition") -> Definition:
    """It may import a module, so a name from a file goes through `provenance.stored_game`."""
    if isinstance(game, GameDefinition):
        return supply(game)
    if isinstance(game, str) and (":" in game or game.endswith(".py")):
        return import_game(game)
    definition: Definition = registry.find("game", game)
    return definition


def counts_under(definition: Definition, rules: RuleSet) -> range:
    """The numbers of players that these rules can seat."""
    counts = definition.player_counts
    fewest = definition.fewest_players
    first = next((n for n in counts if not fewest or n >= fewest(rules.config(n))), counts[-1])
    return range(first, counts.stop)


def _completed(layout: Layout, definition: Definition, config: Any) -> Layout:
    """With the statistics and figures that the records declare, unless `prepare` listed its own."""
    analysts = definition.analysts
    return dataclasses.replace(
        layout,
        statistics=layout.statistics or features.declared_statistics(analysts.statistics, config),
        figures=layout.figures or features.declared_statistics(analysts.figures, config),
    )


class Setup:
    """All of a `Game` but its states."""

    def __init__(
        self,
        name: "str | Definition",
        players: int | None,
        rules: RulesSource,
        overrides: Mapping[str, Any] | None,
        stored_version: StoredVersion | None = None,
    ) -> None:
        self.source = name  # as `load_game` was given it
        self.definition = definition = find_game(name)
        self.name = definition.name
        self.title = definition.title
        self._rule_set = load_rules(definition.rulebook, rules, overrides, stored_version)
        self.edition = self._rule_set.edition
        self.version = definition.rulebook.version_of(self.edition)
        self.player_counts = counts = counts_under(definition, self._rule_set)
        players = definition.default_players if players is None else players
        where = f" in edition {self.edition}" if counts != definition.player_counts else ""
        self.players = checked_int(
            f"players for {self.title}{where}", players, counts[0], counts[-1]
        )
        self.config = self._rule_set.config(self.players)
        self.rules_record = definition.rules()
        try:
            layout = definition.prepare(self.config, self.players, self.rules_record)
        except MeepleError as error:
            raise blame(error, rules, overrides) from None
        self.layout = _completed(layout, definition, self.config)
        self.action_names = tuple(self.layout.actions)
        self.num_actions = len(self.action_names)
        self._action_ids = {name: action for action, name in enumerate(self.action_names)}
        self.score_part_names = dtype_of(definition.score).names or ()
        self.observation_slices = features.observation_slices(self.layout.features)
        self.feature_shapes = {each.name: [*map(int, each.shape)] for each in self.layout.features}
        self.observation_size: int = max(part.stop for part in self.observation_slices.values())
        self.statistic_columns = features.statistic_columns(self.layout.statistics)
        self.state_size = dtype_of(definition.state).itemsize
        self.kernels = kernels_of(definition)

    @property
    def rules(self) -> dict[str, Any]:
        """The whole rules as plain data, for any number of players."""
        return self._rule_set.to_dict()

    @property
    def parameters(self) -> dict[str, Any]:
        """The values in force for this number of players."""
        return parameters_of(self.config)

    def read_rules(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Whole rules that any release stored, as `rules` would give them now.

        :meta private:
        """
        return load_rules(self.definition.rulebook, stored).to_dict()

    def require_version(self, version: int, subject: str) -> None:
        """Refuse something that was stored under another edition.

        :meta private:
        """
        edition = self.definition.rulebook.edition_of(version)
        require(
            edition == self.edition,
            f"{subject} for edition {edition} of {self.name}, not {self.edition}; choose that with "
            f"--set edition={edition}, or overrides={{'edition': {edition}}} in Python",
        )

    @property
    def rule_changes(self) -> dict[str, Any]:
        """The values, by dotted key, that differ from this edition's shipped rules."""
        return changes_from_shipped(self.definition.rulebook, self._rule_set, self.players)

    @property
    def house_rules(self) -> dict[str, str]:
        """In a variant, the dotted name of each replaced function, and that of its replacement."""
        return {dotted(old): dotted(new) for old, new in self.definition.house_rules.items()}

    @property
    def stand_ins(self) -> dict[str, str]:
        """The components and rulings in play that are not the printed game's."""
        origins = self._rule_set.origins.items()
        return {
            key: entry.what or key
            for key, entry in origins
            if entry.origin == "stand-in" and self.players in (entry.players or [self.players])
        }

    @property
    def point_scale(self) -> int:
        """The size of a typical score, which may be negative or zero, as a unit for margins.

        :meta private:
        """
        return max(abs(self.definition.typical_score), 1)

    @property
    def forfeit_score(self) -> int:
        """What a seat that breaks the rules of an environment scores: no more than by playing.

        :meta private:
        """
        if self.layout.lowest_score is not None:
            return self.layout.lowest_score
        return min(_DIRE_GAME * self.definition.typical_score, 0)

    def action_name(self, action: int) -> str:
        """The name of an action, given its id."""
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
        if type(seat) is int and 0 <= seat < self.players:
            return seat
        return checked_int("seat", seat, 0, self.players - 1)

    def checked_round(self, number: object) -> int:
        """A round as a person numbers it, from 1, if a game can reach it.

        :meta private:
        """
        require(self.definition.round is not None, f"{self.title} has no rounds")
        last = self.layout.rounds or self.layout.max_steps
        return checked_int(f"a round of {self.title}", number, 1, last)

    @cached_property
    def engine(self) -> Engine:
        """The game as kernels see it. The first use loads or compiles them.

        :meta private:
        """
        return self._engine(dtype_of(Entries).names or ())

    @cached_property
    def plain_engine(self) -> Engine:
        """For a kernel that only keeps the rules. Agents' entries take a third of the compiling.

        :meta private:
        """
        return self._engine([name for name in dtype_of(Entries).names or () if name not in _AGENTS])

    @cached_property
    def quick_calls(self) -> QuickCalls:
        return CompiledCalls(self.plain_engine, self.state_size, self.definition.check_bounds)

    def _engine(self, entries: Sequence[str]) -> Engine:
        definition = self.definition
        layout = self.layout
        observed, cramped = features.observed_stretches(definition.observation, layout.features)
        statistics = definition.analysts.statistics
        measured = features.measured_cells(statistics, layout.statistics) if statistics else []
        return Engine(
            entries=Entries(**{name: self.kernels[name].address for name in entries}),
            rules=bytes_of(self.rules_record),
            players=self.players,
            observation_size=self.observation_size,
            observed=array_of(Stretch, observed),
            cramped=array_of(Stretch, cramped),
            measured=array_of(Int32, measured),
            action_count=self.num_actions,
            label_count=len(layout.labels or layout.actions),
        )

    def new_state_memory(self) -> Bytes:
        return new_array(UInt8, self.state_size)

    def new_action_buffer(self) -> Actions:
        return new_array(Int32, self.num_actions + SPARE_SLOTS)

    def new_standings(self) -> Standings:
        return Standings(parts=new_array(Int32, self.players * len(self.score_part_names)))

    @cached_property
    def trait_names(self) -> list[str]:
        """What an `Assessment` holds: the traits, or failing them the observation's cells.

        :meta private:
        """
        if self.definition.agents.traits:
            return features.trait_names(dtype_of(self.definition.agents.traits))
        parts = self.observation_slices.items()
        return [f"{name}.{cell}" for name, part in parts for cell in range(part.stop - part.start)]

    def new_assessment(self, traits: Array[Float32] | None = None) -> Assessment:
        traits = new_array(Float32, len(self.trait_names)) if traits is None else traits
        return Assessment(traits=traits, trait_bytes=bytes_of(traits))

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Setup)
            and (self.definition, self.edition) == (other.definition, other.edition)
            and self.players == other.players
            and (self.action_names, self.config) == (other.action_names, other.config)
        )

    def __hash__(self) -> int:
        return hash((self.name, self.players))
