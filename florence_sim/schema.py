"""What rules.toml may say. The limits keep every field of `records` from overflowing."""

from typing import Annotated

from pydantic import AfterValidator

from florence_sim.records import (
    BUILDING,
    FREEDOM,
    GOODS,
    ITEM_NAMES,
    MAX_BUILDERS,
    MAX_BUILDINGS,
    MAX_CARDS,
    MAX_CONVERSION,
    MAX_FREEDOMS,
    MAX_LANDSCAPES,
    MAX_MINIMUM,
    MAX_PLAYERS,
    MAX_ROUNDS,
    MAX_TERMS,
    MIN_PLAYERS,
    SIZE_NAMES,
    TOTAL_NAMES,
)
from meeple_sim.kit import Name, Section, between, one_of, sized

MAX_PRICE = 10_000
MAX_RATE = 1000
USUAL_MIN_PLAYERS = 3
MAX_SIDE = 26  # columns are lettered

Purse = Annotated[int, between(0, 100_000)]
Price = Annotated[int, between(0, MAX_PRICE)]
Rate = Annotated[int, between(1, MAX_RATE)]
Pieces = Annotated[int, between(0, 60)]
Points = Annotated[int, between(0, 100)]
Value = Annotated[int, between(0, 20)]
PerTurn = Annotated[int, between(0, 20)]
Cards = Annotated[int, between(0, MAX_CARDS)]
Drawing = Annotated[list[str], sized(1, MAX_SIDE)]


def _given(flag: bool | None) -> bool:
    if flag is None:
        raise ValueError("must be true or false")
    return flag


OptionalFlag = Annotated[bool | None, AfterValidator(_given)]  # None only if it is left out


class Supply(Section):
    jester: Pieces
    builder: Pieces
    recruiting: Pieces


class Landscape(Section):
    supply: Pieces
    outline: Drawing


class Building(Section):
    size: Annotated[str, one_of(*SIZE_NAMES)]
    supply: Pieces
    outline: Drawing


class Profession(Section):
    building: Name
    landscape: Name
    freedom: Name


class PrestigeCard(Section):
    most: Name | None = None
    fewest: Name | None = None
    at_least: Annotated[dict[Name, Pieces], sized(1, MAX_TERMS)] | None = None
    points: Points
    shared_points: Points | None = None


class ExtraFreedoms(Section):
    drawn: Pieces
    pool: Pieces  # of each


BonusCard = Annotated[dict[Name, Value], sized(0, MAX_TERMS)]  # empty for a house rule's


class Config(Section):
    """Edition 1 has none of the optional keys."""

    min_players: Annotated[int | None, between(MIN_PLAYERS, MAX_PLAYERS)] = None
    rounds: Annotated[int, between(1, MAX_ROUNDS)]
    actions_per_turn: Annotated[int, between(1, 20)]
    freedoms_per_turn: PerTurn
    hires_per_turn: PerTurn
    start_florins: Purse | list[Purse]
    professions_dealt: Cards
    professions_discarded: Cards
    cards_drawn: Annotated[int, between(1, MAX_CARDS)]
    opening_bid: Price
    bid_step: Annotated[int, between(1, MAX_PRICE)]
    one_landscape_stack: OptionalFlag = None
    recruit_on_winning: OptionalFlag = None
    recruit_back: OptionalFlag = None
    building_prices: Annotated[list[Price], sized(1, MAX_BUILDERS + 1)]
    freedom_price: Price
    hire_price: Price
    bonus_price: Price
    max_builders: Annotated[int, between(0, MAX_BUILDERS)]
    builders_to_touch: Pieces
    minimum_values: Annotated[list[Annotated[int, between(0, MAX_MINIMUM)]], sized(1, MAX_ROUNDS)]
    building_value: Value
    landscape_value: Value
    freedom_value: Value
    jester_value: Value
    card_value: Value
    florins_per_value: Annotated[int, between(0, MAX_RATE)]
    conversion_price: Rate
    max_conversion: Annotated[int, between(0, MAX_CONVERSION)]
    sale_price: Annotated[int, between(0, MAX_RATE)]
    building_points: Points
    extra_landscape_points: Points
    extra_builder_points: Points
    best_work_points: Points
    freedoms: Annotated[list[Name], sized(1, MAX_FREEDOMS)]
    freedom_shortage: Annotated[int, between(0, MAX_PLAYERS)]
    extra_freedoms: ExtraFreedoms | None = None
    mirror_tiles: bool
    palazzo_blocks: bool
    wide_observation: OptionalFlag = None
    grid: Drawing
    supply: Supply
    landscapes: Annotated[dict[Name, Landscape], sized(1, MAX_LANDSCAPES)]
    buildings: Annotated[dict[Name, Building], sized(1, MAX_BUILDINGS)]
    professions: Annotated[dict[Name, Profession], sized(0, MAX_CARDS)]
    bonus_cards: Annotated[dict[Name, BonusCard], sized(0, MAX_CARDS)]
    prestige_cards: Annotated[dict[Name, PrestigeCard], sized(0, MAX_CARDS)]

    @property
    def stacks(self) -> list[str]:
        return [*ITEM_NAMES, *(["landscape"] if self.one_landscape_stack else self.landscapes)]

    @property
    def decks(self) -> list[list[str]]:
        """The names of each deck's cards."""
        return [list(self.professions), list(self.bonus_cards), list(self.prestige_cards)]

    @property
    def holdings(self) -> dict[int, str]:
        """The name of each good and total, by its number."""
        return {
            **dict(enumerate([*ITEM_NAMES, *self.landscapes])),
            **dict(enumerate(self.buildings, BUILDING)),
            **dict(enumerate(self.freedoms, FREEDOM)),
            **dict(enumerate(TOTAL_NAMES, GOODS)),
        }


def fewest_players(config: Config) -> int:
    return config.min_players or USUAL_MIN_PLAYERS
