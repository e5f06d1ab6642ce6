"""What is printed on the cards and tiles, for the text view and the picture."""

from string import ascii_uppercase

from florence_sim.records import BONUS_DECK, BUILDING, LANDSCAPE, PROFESSION_DECK, Player, Rules
from florence_sim.schema import Config, PrestigeCard
from florence_sim.works import value_of_court, value_of_wishes
from meeple_sim.kit import members_of

Cells = list[tuple[int, int]]  # (column, row), from the lower left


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
    config: Config, rules: Rules, kind: int, card: int, holder: Player | None, drawn: bool = False
) -> str:
    """A card's name and effect. A profession also has its value, if it has a `holder`.

    A card that is only `drawn` is not yet among those in hand, which add to that value.
    """
    name = config.decks[kind][card]
    if kind == PROFESSION_DECK:
        face = f"{name}: {', '.join(wish for _, wish in config.professions[name])}"
        if holder is None:
            return face
        value = value_of_wishes(rules, holder, card) + value_of_court(rules, holder)
        return f"{face} = {value + (rules.card_value if drawn else 0)}"
    if kind == BONUS_DECK:
        return f"{name}: {bonus_effect(config, name)}"
    return f"{name}: {_condition(config.prestige_cards[name])}"


def bonus_effect(config: Config, name: str) -> str:
    """What a bonus card says that it adds."""
    terms = (_term(config, *term) for term in config.bonus_cards[name].items())
    return " + ".join(terms) or "only what a house rule gives it"


def _term(config: Config, holding: str, value: int) -> str:
    is_count = holding in config.holdings.values()
    return f"{value} x {holding}" if is_count else f"{value} for {holding.replace('_', ' ', 1)}"


def _condition(card: PrestigeCard) -> str:
    if card.at_least:
        needs = ", ".join(f"{holding} {count}" for holding, count in card.at_least.items())
        return f"{card.points} points for {needs}"
    lead = f"most {card.most}" if card.most else f"fewest {card.fewest}"
    return f"{card.points} points for {lead}, {card.shared_points} if shared"
