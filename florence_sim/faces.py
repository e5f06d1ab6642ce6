"""What is printed on the cards and tiles, for the text view and the picture."""

from string import ascii_uppercase

from florence_sim.records import (
    BONUS_DECK,
    BUILDING,
    LANDSCAPE,
    PROFESSION_DECK,
    TOTAL_NAMES,
    Player,
    Rules,
)
from florence_sim.schema import Config, PrestigeCard
from florence_sim.works import value_of_court, value_of_wishes
from meeple_sim.kit import counted, joined, members_of

Cells = list[tuple[int, int]]  # (column, row), from the lower left

_ANY = "any_"
_NOUNS = {
    "hand": "profession or recruiting card in hand",
    "prestige": "prestige card",
    "recruiting": "recruiting card",
}


def mark(tile: int) -> str:
    """What marks a tile on the grid: a capital for a building, a digit for a landscape."""
    return ascii_uppercase[tile - BUILDING] if tile >= BUILDING else str(tile - LANDSCAPE + 1)


def orientations(rules: Rules, tile: int) -> dict[int, Cells]:
    """Each way to turn a tile that can fit the grid, by the number that `place` gives it."""
    width = rules.grid.width
    return {
        number: [(cell % width, cell // width) for cell in members_of(orientation.cells)]
        for number, orientation in enumerate(rules.tiles[tile].orientations)
        if orientation.cells
    }


def extent(cells: Cells) -> tuple[int, int]:
    columns, rows = zip(*cells, strict=True)
    return max(columns) + 1, max(rows) + 1


def card_face(
    config: Config, rules: Rules, kind: int, card: int, holder: Player, drawn: bool = False
) -> str:
    """A card's name and effect, and for a profession its value to the `holder`."""
    name = config.decks[kind][card]
    if kind != PROFESSION_DECK:
        return f"{name}: {card_effect(config, kind, card)}"
    wishes = ", ".join(wish for _, wish in config.professions[name])
    return f"{name}: {wishes} = {profession_value(rules, holder, card, drawn)}"


def profession_value(rules: Rules, holder: Player, card: int, drawn: bool = False) -> int:
    """A card that is only `drawn` is not yet among those in hand, which add to the value."""
    value = value_of_wishes(rules, holder, card) + value_of_court(rules, holder)
    return value + (rules.card_value if drawn else 0)


def card_title(config: Config, kind: int, card: int) -> str:
    return "Bonus" if kind == BONUS_DECK else words(config.decks[kind][card]).capitalize()


def card_effect(config: Config, kind: int, card: int) -> str:
    """Of a bonus or a prestige card."""
    name = config.decks[kind][card]
    if kind == BONUS_DECK:
        return bonus_effect(config, name)
    return _condition(config.prestige_cards[name])


def bonus_effect(config: Config, name: str) -> str:
    """What a bonus card says that it adds."""
    by_value: dict[str, list[str]] = {}
    for holding, value in config.bonus_cards[name].items():
        how = "for any" if holding.startswith(_ANY) else "per"
        by_value.setdefault(f"{value} {how}", []).append(noun(holding.removeprefix(_ANY)))
    terms = (f"{rate} {joined(*nouns)}" for rate, nouns in by_value.items())
    return "; ".join(terms) or "only what a house rule gives it"


def words(name: str) -> str:
    return name.replace("_", " ")


def noun(holding: str) -> str:
    """In the singular."""
    plain = holding.removesuffix("s") if holding in TOTAL_NAMES else holding
    return _NOUNS.get(holding, words(plain))


def _condition(card: PrestigeCard) -> str:
    if card.at_least:
        needs = (counted(count, noun(holding)) for holding, count in card.at_least.items())
        return f"{card.points} points for {joined(*needs)}"
    lead = f"most {noun(card.most)}s" if card.most else f"fewest {noun(card.fewest or '')}s"
    return f"{card.points} points for the {lead}, or {card.shared_points} if shared"
