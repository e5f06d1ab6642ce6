"""What rules.toml may say. The limits keep every field of `records` from overflowing."""

from typing import Annotated

from pydantic import Field

from bombay_sim.records import (
    COLOUR_NAMES,
    MAX_ACTION_POINTS,
    MAX_CITIES,
    MAX_CITY_COLOURS,
    MAX_PLAYERS,
    PLACES,
)
from meeple_sim.kit import Name, Section, between, one_of, sized

MAX_RUPEES = 1000

Rupees = Annotated[int, between(0, MAX_RUPEES)]
Pieces = Annotated[int, between(0, 60)]
ActionPoints = Annotated[int, between(1, MAX_ACTION_POINTS)]
Length = Annotated[int, between(1, 30)]
Colour = Annotated[str, one_of(*COLOUR_NAMES)]


class Sites(Section):
    start: Name
    hills: list[Name]
    cities: Annotated[list[Name], sized(1, MAX_CITIES)]
    posts: list[Name]
    bonus: list[Name]
    plain: list[Name]

    @property
    def names(self) -> list[str]:
        return [*self.hills, *self.cities, *self.posts, *self.bonus, *self.plain]


class PiecesByColour(Section):
    yellow: Pieces
    purple: Pieces
    blue: Pieces
    orange: Pieces


class BonusTokens(Section):
    city: Annotated[int, between(0, MAX_CITY_COLOURS - MAX_CITIES)]
    client: Pieces
    rupees: Pieces
    bale: Pieces


class Costs(Section):
    move: ActionPoints
    move_to_hill: ActionPoints
    sell: ActionPoints
    build: ActionPoints


class Price(Section):
    action_points: ActionPoints
    rupees: Rupees


class Markets(Section):
    left: Price
    middle: Price
    right: Price


class Payment(Section):
    rupees: Rupees
    clients: Pieces


class Sales(Section):
    top: Payment
    middle: Payment
    bottom: Payment


class SaleBonus(Section):
    yellow: Payment
    purple: Payment
    blue: Payment
    orange: Payment


class PlayerCount(Section):
    """The rules for one number of players."""

    sets: Length
    rounds: Length
    city_tokens: Pieces
    empire: Annotated[list[Rupees], sized(1, MAX_PLAYERS)]


class ByPlayerCount(Section):
    two: PlayerCount = Field(alias="2")
    three: PlayerCount = Field(alias="3")
    four: PlayerCount = Field(alias="4")
    five: PlayerCount = Field(alias="5")

    def of(self, players: int) -> PlayerCount:
        return {2: self.two, 3: self.three, 4: self.four, 5: self.five}[players]


class Config(Section):
    start_rupees: Rupees | list[Rupees]
    palaces: Pieces
    elephant_capacity: Annotated[int, between(1, 60)]
    action_points: ActionPoints
    purchases_per_turn: Pieces
    consolidate_rupees: Rupees
    palace_toll: Rupees
    palace_sites: Annotated[str, one_of("any", "open_country")]
    restock_size: Annotated[int, between(0, 240)]
    prestige: Annotated[list[Rupees], sized(1, MAX_CITY_COLOURS + 1)]
    demand_columns: list[Annotated[list[Colour], sized(PLACES, PLACES)]]
    roads: list[Annotated[list[Name], sized(2, 2)]]
    sites: Sites
    bag: PiecesByColour
    post_tokens: PiecesByColour
    bonus_tokens: BonusTokens
    bonus_values: Payment
    costs: Costs
    markets: Markets
    sales: Sales
    sale_bonus: SaleBonus
    players: ByPlayerCount
