"""What rules.toml may say. The limits keep every field of `records` from overflowing."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, SerializeAsAny

from formaggio_sim.records import (
    AGE_NAMES,
    MAX_BOARDS,
    MAX_COST,
    MAX_TOKENS,
    MAX_TURNS,
    MAX_TURNS_AWAY,
    ORDER_AGE_NAMES,
    QUADRANTS,
    RESOURCE_NAMES,
    RESOURCES,
    TYPE_NAMES,
    VENUE_NAMES,
)
from formaggio_sim.sections import (
    ANY,
    NOTHING,
    ByAge,
    ByPlayers,
    Gain,
    Ladder,
    Pieces,
    Points,
    Space,
    Venue,
    by_name,
)
from formaggio_sim.venues.registry import MECHANISMS
from meeple_sim.kit import Name, Section, between, one_of, sized

Cost = Annotated[int, between(0, MAX_COST)]
TurnsAway = Annotated[int, between(1, MAX_TURNS_AWAY)]
GameLength = Annotated[int, between(1, MAX_TURNS)]
Resource = Annotated[str, one_of(*RESOURCE_NAMES)]
Place = Annotated[int, between(0, QUADRANTS - 1)]


class _MechanismKey(Section):
    model_config = ConfigDict(extra="ignore")

    mechanism: Annotated[str, one_of(*MECHANISMS)]


def _refuse_keys_of_others(name: str, table: Mapping[str, Any]) -> None:
    """Changes are laid over the shipped venue, so its keys outlast a change of mechanism."""
    for other in MECHANISMS.values():
        for key in other.schema.model_fields:
            if key in table and key not in MECHANISMS[name].schema.model_fields:
                raise ValueError(
                    f"{key!r} is a key of the mechanism {other.name!r}, not of {name!r}; to change "
                    "a venue's mechanism, give its whole table in a file with complete = true"
                )


def _by_mechanism(default: str) -> BeforeValidator:
    """Validates a venue with the schema of the mechanism that it names."""

    def validate(table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        table = {"mechanism": default, **table}
        name = _MechanismKey.model_validate(table).mechanism
        _refuse_keys_of_others(name, table)
        return MECHANISMS[name].schema.model_validate(table)

    return BeforeValidator(validate)


class ByResource(Section):
    livestock: Gain | None = None
    orders: Gain | None = None
    structures: Gain | None = None
    fruit: Gain | None = None


class Start(ByResource):
    """Starting resources. An amount under a resource's own name comes on top of the rest."""

    left: Gain | None = None
    opposite: Gain | None = None
    if_left: ByResource | None = None  # in place of `left`, for that resource
    if_opposite: ByResource | None = None


class CommonStart(Start):
    left: Gain
    opposite: Gain


class Plot(Section):
    gain: Gain
    turns: TurnsAway


class Plots(Section):
    one: Plot = Field(alias="1")
    two: Plot = Field(alias="2")
    three: Plot = Field(alias="3")


class OrdersByAge(Section):
    bronze: Pieces
    silver: Pieces
    gold: Pieces


class OrderDeck(Section):
    soft: OrdersByAge
    hard: OrdersByAge
    blue: OrdersByAge


class Parlour(Section):
    cost: Cost
    type: Annotated[str, one_of(*TYPE_NAMES, ANY)]
    age: Annotated[str, one_of(*AGE_NAMES, ANY)]


class Parlours(Section):
    two: Parlour = Field(alias="2")
    three: Parlour = Field(alias="3")
    four: Parlour = Field(alias="4")
    five: Parlour = Field(alias="5")


class Producer(Section):
    cost: Cost
    resource: Resource
    gain: Gain


class Barn(Producer):
    turns: TurnsAway


class Dock(Producer):
    venue: Annotated[str, one_of(*VENUE_NAMES)]


class Headquarters(Section):
    cost: Cost
    resource: Resource
    points: Points


class Board(Section):
    parlours: Parlours
    barn: Barn
    dock: Dock
    greenhouse: Producer
    headquarters: Headquarters
    start_resources: Start | None = None  # each key in place of the common one


class Config(Section):
    cheese_tokens: Annotated[int, between(1, MAX_TOKENS)]
    max_turns: GameLength
    solo_turns: GameLength
    resource_order: Annotated[list[Resource], sized(RESOURCES, RESOURCES)]
    icon_cost: Gain
    platinum_fills: Annotated[str, one_of(*ORDER_AGE_NAMES, NOTHING)]
    fruit_points: Points
    structure_points: Points
    leftovers_per_point: Annotated[int, between(1, 100)]
    order_points: Ladder
    start_resources: CommonStart
    places: ByPlayers[list[Place]]
    ageing: ByAge[TurnsAway]
    gather: Plots
    order_deck: OrderDeck
    boards: Annotated[dict[Name, Board], sized(1, MAX_BOARDS), AfterValidator(by_name)]
    # A file that names no mechanisms has those of edition 1.
    vigneto: Annotated[SerializeAsAny[Venue], _by_mechanism("vintages")]
    venezia: Annotated[SerializeAsAny[Venue], _by_mechanism("gondolas")]
    regioni: Annotated[SerializeAsAny[Venue], _by_mechanism("majorities")]
    banca: Annotated[SerializeAsAny[Venue], _by_mechanism("lines")]

    @property
    def venues(self) -> dict[str, Venue]:
        return {name: getattr(self, name) for name in VENUE_NAMES}

    @property
    def spaces(self) -> dict[str, Mapping[str, Space]]:
        """Each venue's spaces by name, in the order of their bits and actions."""
        return {name: venue.spaces for name, venue in self.venues.items()}
