"""The position as pictures, as one seat knows it or with every card shown."""

from florence_sim import text
from florence_sim.drawing.cards import draw_choices, draw_hand
from florence_sim.drawing.principalities import draw_own, draw_rival
from florence_sim.drawing.supplies import draw_auction, draw_market
from florence_sim.records import DECK_NAMES, Rules, State
from florence_sim.schema import Config
from meeple_sim.kit import Canvas, Paint, PlayerNames, arrange


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    shown = panels(config, rules, state, seat or 0, seat is None, PlayerNames(), labelled=True)
    canvas = arrange(". ".join(text.heading(config, rules, state, seat)), shown)
    for kind, name in enumerate(DECK_NAMES):
        if set(cards := text.known_deck(config, state, kind, seat)) - {text.UNSEEN}:
            note = f"The {name} deck, from the top: {', '.join(cards)}"
            canvas.paragraph(16, canvas.bottom + 14, note, canvas.width - 32, fill=Paint.MUTED)
    return canvas


def panels(
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    openly: bool,
    names: PlayerNames,
    labelled: bool = False,
) -> dict[str, Canvas]:
    found = {
        **draw_choices(config, rules, state, state.mover if openly else seat),
        names.owning(seat, "cards"): draw_hand(config, rules, state, seat, column=1),
        names.owning(seat, "principality"): draw_own(config, rules, state, seat, names, labelled),
        "Auction": draw_auction(config, rules, state, names),
        "For an action": draw_market(config, rules, state, seat),
    }
    for step in range(1, rules.players):
        rival = (seat + step) % rules.players
        found[names.owning(rival, "principality")] = draw_rival(config, rules, state, rival, names)
        if openly:
            found[names.owning(rival, "cards")] = draw_hand(config, rules, state, rival, column=2)
    return found
