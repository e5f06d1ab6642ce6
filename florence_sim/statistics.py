"""Figures for analysts. Those on secret cards are read from the hands, so they resample too."""

from typing import Annotated

from florence_sim.records import (
    BONUS_DECK,
    BUILDER,
    BUILDING,
    BUILDINGS,
    FREEDOM,
    FREEDOMS,
    JESTER,
    MAX_BUILDINGS,
    MAX_CARDS,
    MAX_FREEDOMS,
    MAX_ROUNDS,
    NONE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    WORKS,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import NO_VALUE, Array, Int32, Record, Statistic, has_bit, jit

ByRound = Annotated[Array[Int32], MAX_ROUNDS]
ByCard = Annotated[Array[Int32], MAX_CARDS]


class Statistics(Record):
    florins: Int32
    works: Int32
    jesters: Int32
    builders: Int32
    buildings: Int32
    freedoms: Int32
    item: ByRound
    price: ByRound
    work: ByCard
    built: Annotated[Array[Int32], MAX_BUILDINGS]
    freedom: Annotated[Array[Int32], MAX_FREEDOMS]
    bonus: ByCard
    prestige: ByCard


def statistics(config: Config) -> list[Statistic]:
    rounds = [str(number) for number in range(1, config.rounds + 1)]
    owned = ("florins", "jesters", "builders", "buildings", "freedoms")
    florins, *others = (Statistic(name, phrase=f"ends with {{value}} {name}") for name in owned)
    price = "pays {value} florins in round {label}'s auction"
    work = "has a work of {value} by the {label}"
    return [
        florins,
        Statistic("works", phrase="completes {value} works"),
        *others,
        Statistic("item", (rounds,), config.stacks, phrase="wins the {level} of round {label}"),
        Statistic("price", (rounds,), per="item", along="round", phrase=price),
        Statistic("work", (list(config.professions),), phrase=work),
        Statistic("built", (list(config.buildings),), phrase="builds the {label}"),
        Statistic("freedom", (config.freedoms,), phrase="introduces the freedom of {label}"),
        Statistic("bonus", (list(config.bonus_cards),), phrase="keeps the bonus card {label}"),
        Statistic(
            "prestige", (list(config.prestige_cards),), phrase="keeps the prestige card {label}"
        ),
    ]


@jit
def measure(rules: Rules, state: State, seat: int, found: Statistics) -> None:
    player = state.players[seat]
    holdings = player.holdings
    found.florins = player.florins
    found.works = holdings[WORKS]
    found.jesters = holdings[JESTER]
    found.builders = holdings[BUILDER]
    found.buildings = holdings[BUILDINGS]
    found.freedoms = holdings[FREEDOMS]
    for number, item in enumerate(player.items[: rules.rounds]):
        found.item[number] = item
        found.price[number] = player.prices[number] if item != NONE else NO_VALUE
    for building in range(BUILDING, rules.buildings_end):
        found.built[building - BUILDING] = holdings[building]
    for freedom in range(FREEDOM, rules.freedoms_end):
        found.freedom[freedom - FREEDOM] = holdings[freedom]
    for card in range(rules.deck_sizes[PROFESSION_DECK]):
        value = player.work_values[card]
        found.work[card] = value if value != NONE else NO_VALUE
    for card in range(rules.deck_sizes[BONUS_DECK]):
        found.bonus[card] = has_bit(player.cards[BONUS_DECK] | player.played, card)
    for card in range(rules.deck_sizes[PRESTIGE_DECK]):
        found.prestige[card] = has_bit(player.cards[PRESTIGE_DECK], card)
