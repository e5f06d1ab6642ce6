"""For analysts: each decision's figures, the hands as dealt, and the components."""

from typing import Annotated

from florence_sim.purchases import building_price
from florence_sim.records import (
    BID,
    BIDDING,
    BONUS,
    BUILD,
    BUILDING,
    CONVERT,
    FREEDOM,
    HIRE,
    INTRODUCE,
    OPEN,
    PROFESSION_DECK,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.statistics import ByCard
from meeple_sim.kit import Components, Hand, Int32, Record, Statistic, has_bit, jit, lowest_bit

DRAWS = ("profession", "bonus")
HIRED, BOUGHT_BONUS = range(len(DRAWS))


def _item(config: Config) -> Statistic:
    return Statistic(levels=[*config.stacks, *config.buildings, *config.freedoms, *DRAWS])


class Figures(Record):
    florins: Int32
    bid: Int32
    item: Annotated[Int32, _item]
    buyer: Int32
    price: Int32
    work_value: Int32


class Hands(Record):
    hand: ByCard


def hands(config: Config) -> list[Hand]:
    note = "These are the cards as dealt, before any is given back."
    dealt = Hand("hand", list(config.professions), "dealt profession", note, "being dealt the {}")
    return [dealt] if config.professions_dealt else []


_ITEM_KEYS = ("supply.{name}", "{name}_value", "extra_{name}_points", "landscapes.{name}")


def components(config: Config) -> list[Components]:
    landscapes = config.landscapes if config.one_landscape_stack else ()
    return [
        Components.used_by("auction item", config.stacks, "open", "bid", keys=_ITEM_KEYS),
        Components.used_by("landscape", landscapes, "choose"),
        Components.used_by("building", config.buildings, "build"),
        Components.used_by("freedom", config.freedoms, "freedom"),
        Components.used_by("profession", config.professions, "work", staple=True),
        Components.used_by("bonus card", config.bonus_cards, "keep"),
        Components.used_by("prestige card", config.prestige_cards, "keep"),
    ]


@jit
def count_hands(rules: Rules, state: State, seat: int, found: Hands) -> None:
    for card in range(rules.deck_sizes[PROFESSION_DECK]):
        found.hand[card] = has_bit(state.players[seat].cards[PROFESSION_DECK], card)


@jit
def annotate(
    rules: Rules, before: State, after: State, seat: int, action: int, found: Figures
) -> None:
    player = before.players[seat]
    verb = rules.verbs[action]
    named = action - rules.base[verb]
    found.florins = player.florins
    first_freedom = rules.stacks_end + rules.buildings_end - BUILDING  # among the items
    first_draw = first_freedom + rules.freedoms_end - FREEDOM
    if verb in (BID, OPEN):
        note_auction(before, after, found)
    elif verb == BUILD:
        note_purchase(
            found, seat, rules.stacks_end + named - BUILDING, building_price(rules, player)
        )
    elif verb == INTRODUCE:
        note_purchase(found, seat, first_freedom + named - FREEDOM, rules.freedom_price)
    elif verb == HIRE:
        note_purchase(found, seat, first_draw + HIRED, rules.hire_price)
    elif verb == BONUS:
        note_purchase(found, seat, first_draw + BOUGHT_BONUS, rules.bonus_price)
    elif verb == CONVERT:
        found.work_value = before.work_value


@jit
def note_auction(before: State, after: State, found: Figures) -> None:
    """An auction is often closed by a rival's pass, so the buyer need not be the mover."""
    if after.step == BIDDING:
        found.bid = after.bid
        return
    buyer = lowest_bit(before.buyers & ~after.buyers)
    winner = after.players[buyer]
    note_purchase(found, buyer, winner.items[before.round], winner.prices[before.round])
    found.bid = found.price


@jit
def note_purchase(found: Figures, buyer: int, item: int, price: int) -> None:
    found.buyer = buyer
    found.item = item
    found.price = price
