"""Figures for analysts. Those on secret cards are read from the hands, so they resample too."""

from collections.abc import Callable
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


def _rounds(config: Config) -> list[str]:
    return [str(number) for number in range(1, config.rounds + 1)]


def _for_each(section: str, title: str, phrase: str) -> Callable[[Config], Statistic]:
    """A column for each name in that section of the rules."""
    return lambda config: Statistic(
        axes=(list(getattr(config, section)),), title=title, phrase=phrase
    )


class Statistics(Record):
    florins: Annotated[Int32, Statistic(phrase="ends with {value} florins")]
    works: Annotated[Int32, Statistic(phrase="completes {value} works")]
    jesters: Annotated[Int32, Statistic(phrase="ends with {value} jesters")]
    builders: Annotated[Int32, Statistic(phrase="ends with {value} builders")]
    buildings: Annotated[Int32, Statistic(phrase="ends with {value} buildings")]
    freedoms: Annotated[Int32, Statistic(phrase="ends with {value} freedoms")]
    item: Annotated[
        ByRound,
        lambda config: Statistic(
            axes=(_rounds(config),),
            levels=config.stacks,
            title="auction item",
            phrase="wins the {level} of round {label}",
        ),
    ]
    price: Annotated[
        ByRound,
        lambda config: Statistic(
            axes=(_rounds(config),),
            per="item",
            along="round",
            phrase="pays {value} florins in round {label}'s auction",
        ),
    ]
    work: Annotated[
        ByCard, _for_each("professions", "works", "has a work of {value} by the {label}")
    ]
    built: Annotated[
        Array[Int32], MAX_BUILDINGS, _for_each("buildings", "buildings", "builds the {label}")
    ]
    freedom: Annotated[
        Array[Int32],
        MAX_FREEDOMS,
        _for_each("freedoms", "freedoms", "introduces the freedom of {label}"),
    ]
    bonus: Annotated[
        ByCard, _for_each("bonus_cards", "bonus cards", "keeps the bonus card {label}")
    ]
    prestige: Annotated[
        ByCard, _for_each("prestige_cards", "prestige cards", "keeps the prestige card {label}")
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
