"""A player's cards, laid out to be picked."""

import math

from florence_sim.decks import cards_in_reach
from florence_sim.drawing import icons
from florence_sim.faces import card_effect, card_title, profession_value
from florence_sim.purchases import recruitable
from florence_sim.records import (
    ACTING,
    BONUS_DECK,
    GOODS,
    KEEPING,
    MAY_RECRUIT,
    PROFESSION_DECK,
    RECRUITING,
    WORKING,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.works import value_of_bonus
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, count_bits, members_of

_GAP = 5
_PER_ROW = 3
_WIDTH = (PANEL_WIDTH - _GAP) / _PER_ROW - _GAP
_HEIGHT = 84
_BAND = 22
_MOST_ROWS = 4
_SHORT_EFFECT = 30  # letters, which leave room for a picture
_BANDS = (Paint.WOOD, Paint.GREEN, Paint.WINE)  # by deck

Card = tuple[int, int]  # its deck, and its number there


def draw_hand(config: Config, rules: Rules, state: State, seat: int, column: int) -> Canvas:
    player = state.players[seat]
    held = [(kind, card) for kind, cards in enumerate(player.cards) for card in members_of(cards)]
    return _cards(config, rules, state, seat, held, ("discard", "work", "play"), column)


def draw_choices(config: Config, rules: Rules, state: State, seat: int) -> dict[str, Canvas]:
    """The cards that the seat has drawn or could recruit, if there are any."""
    player = state.players[seat]

    def beside_the_hand(cards: list[Card], verb: str) -> Canvas:
        """Above it, unless that would push the seat's own grid off a laptop's screen."""
        counts = (len(cards), sum(map(count_bits, player.cards)))
        rows = sum(math.ceil(count / _PER_ROW) for count in counts)
        return _cards(config, rules, state, seat, cards, (verb,), 1 if rows <= _MOST_ROWS else 2)

    if state.mover != seat:
        return {}
    if state.step == KEEPING:
        deck = state.decks[state.subject]
        drawn = [(state.subject, card) for card in deck.cards[: cards_in_reach(rules, deck)]]
        return {"Drawn: keep one": beside_the_hand(drawn, "keep")}
    recruits = [(PROFESSION_DECK, card) for card in members_of(recruitable(rules, state, player))]
    if recruits and player.holdings[RECRUITING] and state.step in (ACTING, MAY_RECRUIT):
        return {"To recruit": beside_the_hand(recruits, "recruit")}
    return {}


def _cards(
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    cards: list[Card],
    verbs: tuple[str, ...],
    column: int,
) -> Canvas:
    canvas = Canvas(PANEL_WIDTH, column=column)
    player = state.players[seat]
    is_working = state.step == WORKING and state.mover == seat
    if not cards:
        canvas.text(_GAP, 12, "None", size=12, fill=Paint.MUTED)
    for place, (kind, card) in enumerate(cards):
        x = _GAP + place % _PER_ROW * (_WIDTH + _GAP)
        if place % _PER_ROW == 0:
            y = canvas.bottom + _GAP
        name = config.decks[kind][card]
        canvas.box(x, y, _WIDTH, _HEIGHT, stroke=_BANDS[kind], weight=1.5, radius=7)
        title = card_title(config, kind, card)
        canvas.box(x, y, _WIDTH, _BAND, _BANDS[kind], stroke=None, radius=7, label=title, size=11)
        corner = (x + _WIDTH - 14, y + _HEIGHT - 14)
        if kind == PROFESSION_DECK:
            _wishes(canvas, config, rules, player, card, x, y + _BAND)
            value = profession_value(rules, player, card, drawn="keep" in verbs)
            canvas.disc(*corner, 11, _BANDS[kind], stroke=None, label=value)
        else:
            _effect(canvas, config, rules, (kind, card), x, y)
        if kind == BONUS_DECK:  # what it would add to the work in progress, or the next
            adds = max(value_of_bonus(rules, player, card, to_table=int(not is_working)), 0)
            canvas.disc(*corner, 11, _BANDS[kind], stroke=None, label=f"+{adds}")
        canvas.target(x, y, _WIDTH, _HEIGHT, *(f"{verb} {name}" for verb in verbs))
    return canvas


def _effect(canvas: Canvas, config: Config, rules: Rules, card: Card, x: float, y: float) -> None:
    kind, number = card
    effect = card_effect(config, kind, number)
    is_short = len(effect) <= _SHORT_EFFECT
    canvas.paragraph(x + 5, y + _BAND + 10, effect, _WIDTH - 9, size=11.5 if is_short else 10)
    if kind != BONUS_DECK:
        icons.card(canvas, x + _WIDTH - 13, y + _HEIGHT - 10, kind, 0.7)
    elif is_short:
        bonus = rules.bonus_cards[number]
        goods = [term.holding for term in bonus.terms[: bonus.term_count] if term.holding < GOODS]
        for place, good in enumerate(goods):
            icons.good(canvas, x + 15 + 22 * place, y + _HEIGHT - 14, good, config.holdings[good])


def _wishes(
    canvas: Canvas, config: Config, rules: Rules, player: Player, card: int, x: float, y: float
) -> None:
    """Those that are met are ticked."""
    wishes = rules.professions[card]
    for line, good in enumerate((wishes.building, wishes.landscape, wishes.freedom)):
        at = y + 12 + line * 18
        name = config.holdings[good]
        is_met = player.holdings[good] > 0
        icons.good(canvas, x + 12, at, good, name, 0.7)
        ink = Paint.INK if is_met else Paint.MUTED
        end = x + 26 + canvas.text(x + 23, at, name, size=11, fill=ink, bold=is_met, fit=66)
        if is_met:
            canvas.line(
                (end, at), (end + 3, at + 4), (end + 8, at - 4), stroke=Paint.GREEN, weight=2
            )
