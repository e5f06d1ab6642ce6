"""The Princes of Florence in words, for people who play or watch it."""

import math

from florence_sim import records, text
from florence_sim.actions import BIDS
from florence_sim.drawing import panels
from florence_sim.faces import card_effect, words
from florence_sim.obstacles import obstacles
from florence_sim.purchases import building_price
from florence_sim.purse import wealth
from florence_sim.records import (
    BONUS_DECK,
    DECK_NAMES,
    NONE,
    PASS_ON,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RAISE,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.scoring import points_earned, prestige_points
from florence_sim.works import shortfall
from meeple_sim.kit import (
    Bidding,
    Canvas,
    Guide,
    Move,
    Offer,
    counted,
    has_bit,
    joined,
    listing,
    members_of,
)

_CARDS = {"prestige": "a prestige card", "recruiting": "a recruiting card"}
_SOURCES = {
    "buildings": "the building",
    "landscapes": "a repeated landscape",
    "builders": "a further builder",
    "best_work": "the round's best work",
}


class FlorenceGuide(Guide[Config, Rules, State]):
    secret_parts = ("prestige_cards",)
    tie_break = "florins"

    def summary(self) -> list[str]:
        rules = self.rules
        prices = listing(f"{price:,}" for price in rules.building_prices[: rules.max_builders + 1])
        one_stack = " Landscapes are one stack, whose winner chooses among them."
        palazzo = " or the palazzo" * bool(rules.grid.kept_clear)
        when = "in your turn" + ", or as you win it" * rules.recruit_on_winning
        never = ", if it has never worked for you" * (not rules.recruit_back)
        return [
            f"Have the most points after {counted(rules.rounds, 'round')}; on equal points, more "
            f"florins wins. A round has auctions, and then up to "
            f"{counted(rules.actions_per_turn, 'action')} for each player. Each round has a new "
            "start player.",
            f"You may win one auction a round, and each stack sells one item. Bids open at "
            f"{rules.opening_bid:,} florins and rise by {rules.bid_step:,}. If you pass, you are "
            "out of that auction; if you decline to open one, you buy nothing this round."
            f"{one_stack * rules.one_landscape_stack}",
            "Landscapes please professions, and jesters add to every work. You may have "
            f"{counted(rules.max_builders, 'builder')}; with none, one and so on, a building costs "
            f"{prices}. A prestige card stays secret, and scores at the end if you meet its "
            f"condition. A recruiting card, {when}, takes a profession from a rival's table into "
            f"your hand{never}. That costs no action.",
            f"An action builds, introduces a freedom ({rules.freedom_price:,}; "
            f"{rules.freedoms_per_turn} a turn), hires a profession ({rules.hire_price:,}; "
            f"{rules.hires_per_turn} a turn), buys a bonus card ({rules.bonus_price:,}), or "
            f"completes a work. You draw up to {counted(rules.cards_drawn, 'card')} and keep one. "
            "You may own one of each building and freedom. A new building may not share an edge "
            f"with another{palazzo} until you have {counted(rules.builders_to_touch, 'builder')}.",
            f"A work is worth {rules.building_value} for its building, {rules.landscape_value} for "
            f"its landscape and {rules.freedom_value} for its freedom, {rules.jester_value} for "
            f"each jester, and {rules.card_value} for each of your profession and recruiting "
            "cards, plus any bonus cards that you play. A card shows its value now. It must reach "
            f"the round's minimum ({listing(rules.minimum_values[: rules.rounds])}).",
            f"A work pays {rules.florins_per_value:,} florins for each of its value, from which "
            f"you may at once buy points at {rules.conversion_price:,}. The round's best work "
            f"scores {rules.best_work_points}, a building {rules.building_points}, a repeated "
            f"landscape {rules.extra_landscape_points} and a further builder "
            f"{rules.extra_builder_points}. If you cannot pay for something, points are sold at "
            f"{rules.sale_price:,}.",
        ]

    def round_name(self, number: int) -> str:
        minimum = self.rules.minimum_values[number]
        return f"Round {number + 1} of {self.rules.rounds}, minimum value {minimum}"

    def track(self, state: State) -> list[str]:
        return list(map(str, self.rules.minimum_values[: self.rules.rounds]))

    def warning(self, state: State, seat: int) -> str:
        if state.round + 1 < self.rules.rounds:
            return ""
        return "This is the last round. Afterwards, florins only break a tie."

    def obstacles(self, state: State, seat: int) -> dict[str, str]:
        return obstacles(self.config, self.rules, state, seat)

    def reckoning(self, state: State) -> list[str]:
        lines = []
        for seat, player in enumerate(state.players[: self.rules.players]):
            for card in members_of(player.cards[PRESTIGE_DECK]):
                points = prestige_points(self.rules, state, seat, self.rules.prestige_cards[card])
                held = self.names.owning(seat, "prestige card")
                effect = card_effect(self.config, PRESTIGE_DECK, card)
                lines.append(f"{held} ({effect}) scored {points}.")
        return lines

    def prompt(self, state: State, seat: int) -> str:
        minimum = self.rules.minimum_values[state.round]
        florins = counted(state.players[seat].florins, "florin")
        match state.step:
            case records.DISCARDING:
                return "Choose a profession to discard."
            case records.OPENING:
                return f"Open an auction, or buy nothing this round. You have {florins}."
            case records.BIDDING:
                lot = self._lot(state.subject)
                return (
                    f"{self.names[state.leader]} bid {state.bid:,} for {lot}. You have {florins}."
                )
            case records.ACTING:
                left = counted(state.actions_left, "action")
                return f"You have {left} and {florins}. A work needs a value of {minimum}."
            case records.CHOOSING:
                return "Choose your landscape."
            case records.MAY_RECRUIT:
                return "Recruit a rival's profession now, or hold the card."
            case records.PLACING:
                return f"Place the {self.config.holdings[state.subject]}."
            case records.KEEPING:
                return f"Keep one of the {DECK_NAMES[state.subject]} cards that you drew."
        if lacking := shortfall(self.rules, state):
            return f"The work lacks {lacking} of the minimum, {minimum}. Play a bonus card."
        then = (
            "Add any bonus cards, then take"
            if state.players[seat].cards[records.BONUS_DECK]
            else "Take"
        )
        return f"The work is worth {state.work_value}. {then} your pay. You have {florins}."

    def offer(self, move: Move[State]) -> Offer:
        rules = self.rules
        before = move.before
        after = move.after
        named = _object(move)
        old, new = before.players[move.seat], after.players[move.seat]
        good = move.action - rules.base[rules.verbs[move.action]]  # for the verbs that name one
        match rules.verbs[move.action]:
            case records.OPEN:
                cost = f"{counted(rules.opening_bid, 'florin')} or more"
                is_any = rules.one_landscape_stack and good == records.LANDSCAPE
                gain = "a landscape of your choice" if is_any else self._use(before, old, good)
                caution = self._selling(old, rules.opening_bid, "Winning at this price")
                return Offer(f"Open an auction for {self._lot(good)}", cost, gain, caution=caution)
            case records.BID if move.name == BIDS[RAISE]:
                bid = before.bid + rules.bid_step
                caution = self._selling(old, bid, "Winning at this price")
                return Offer(f"Bid {bid:,}", caution=caution)
            case records.BID:
                return Offer("Pass")
            case records.DECLINE:
                return Offer("Buy nothing this round")
            case records.END:
                return Offer("End the turn")
            case records.WORK:
                return Offer(f"Put the {named} to work", "an action", f"value {after.work_value}")
            case records.BUILD:
                gain = joined(counted(rules.building_points, "point"), self._use(before, old, good))
                return self._purchase(f"Build the {named}", old, building_price(rules, old), gain)
            case records.INTRODUCE:
                title = f"Introduce freedom of {named}"
                return self._purchase(title, old, rules.freedom_price, self._use(before, old, good))
            case records.CHOOSE:
                return Offer(f"Choose the {named}", gain=self._use(before, old, good))
            case records.PLACE:
                return Offer(f"Place the {self.config.holdings[before.subject]} as shown")
            case records.HIRE:
                drawn = self._drawn(before, PROFESSION_DECK)
                return self._purchase("Hire a profession", old, rules.hire_price, drawn)
            case records.BONUS:
                drawn = self._drawn(before, BONUS_DECK)
                return self._purchase("Buy a bonus card", old, rules.bonus_price, drawn)
            case records.RECRUIT:
                caution = "This uses up a recruiting card."
                return Offer(f"Recruit the {named}", _CARDS["recruiting"], caution=caution)
            case records.PLAY:
                more = after.work_value - before.work_value
                return Offer(f"Play {self._card(BONUS_DECK, good)}", gain=f"{more} more value")
            case records.CONVERT:
                pay = new.florins - old.florins
                return Offer(f"Take {counted(int(named), 'point')} and {counted(pay, 'florin')}")
            case records.HOLD:
                return Offer("Hold the card")
            case records.KEEP:
                return Offer(f"Keep {self._kept(move)}")
        return Offer(f"Discard the {named}")

    def tell(self, move: Move[State], openly: bool) -> str:
        deed = f"{self.names[move.seat]} {self._deed(move, openly)}."
        return " ".join([deed, *self._sales(move), *self._points(move)])

    def bidding(self, state: State, seat: int) -> Bidding | None:
        if state.step != records.BIDDING:
            return None
        step = self.rules.bid_step
        most = wealth(self.rules, state.players[seat])
        lot = f"{self._lot(state.subject)} in round {state.round + 1}"
        return Bidding(
            lot,
            range(state.bid + step, most + 1, step),
            BIDS[RAISE],
            BIDS[PASS_ON],
            lambda bid: self._selling(state.players[seat], bid, f"Winning at {bid:,}"),
        )

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state, seat)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return panels(self.config, self.rules, state, seat, openly, self.names)

    def _lot(self, stack: int) -> str:
        name = self.config.stacks[stack]
        return _CARDS.get(name, f"the {name}")

    def _use(self, state: State, player: Player, good: int) -> str:
        """What a good would do for the player."""
        config = self.config
        rules = self.rules
        if good < records.LANDSCAPE:
            return (
                f"{rules.jester_value} more value for every work",
                "cheaper buildings, or closer ones",
                f"{self._drawn(state, PRESTIGE_DECK)}, which may score at the end",
                "a profession from a rival's table",
            )[good]
        wishers = [
            config.decks[PROFESSION_DECK][card]
            for card in members_of(player.cards[PROFESSION_DECK])
            if has_bit(rules.estimates.wishes[card], good) and not player.holdings[good]
        ]
        return f"a wish of your {joined(*wishers)}" if wishers else ""

    def _drawn(self, state: State, deck: int) -> str:
        count = min(self.rules.cards_drawn, state.decks[deck].size)
        return f"one card of {count}" if count > 1 else "the one card drawn"

    def _card(self, deck: int, card: int) -> str:
        if deck == PROFESSION_DECK:
            return f"the {self.config.decks[deck][card]}"
        return f"a {DECK_NAMES[deck]} card ({card_effect(self.config, deck, card)})"

    def _kept(self, move: Move[State]) -> str:
        deck = move.before.subject
        first = self.rules.base[records.KEEP] + self.rules.first_card[deck]
        return self._card(deck, move.action - first)

    def _purchase(self, title: str, player: Player, price: int, gain: str) -> Offer:
        cost = f"an action and {counted(price, 'florin')}"
        return Offer(title, cost, gain, caution=self._selling(player, price, "This"))

    def _selling(self, player: Player, price: int, what: str) -> str:
        """A caution, if the player's florins do not cover the price."""
        if price <= player.florins:
            return ""
        points = math.ceil((price - player.florins) / self.rules.sale_price)
        florins = counted(player.florins, "florin")
        return f"{what} sells {counted(points, 'point')}, since you have {florins}."

    def _deed(self, move: Move[State], openly: bool) -> str:
        rules = self.rules
        before = move.before
        after = move.after
        named = _object(move)
        old, new = before.players[move.seat], after.players[move.seat]
        match rules.verbs[move.action]:
            case records.DISCARD:
                return f"discarded the {named}" if openly else "discarded a profession"
            case records.KEEP:
                return (
                    f"kept {self._kept(move) if openly else f'a {DECK_NAMES[before.subject]} card'}"
                )
            case records.OPEN:
                lot = self._lot(move.action - rules.base[records.OPEN])
                return f"opened at {rules.opening_bid:,} for {lot}"
            case records.BID if move.name == BIDS[RAISE]:
                return f"bid {before.bid + rules.bid_step:,}"
            case records.BID:
                return "passed"
            case records.DECLINE:
                return "bought nothing this round"
            case records.WORK:
                return f"put the {named} to work, at value {after.work_value}"
            case records.BUILD:
                price = building_price(rules, old)
                return f"built the {named} for {f'{price:,}' if price else 'nothing'}"
            case records.INTRODUCE:
                return f"introduced freedom of {named} for {rules.freedom_price:,}"
            case records.HIRE:
                return f"hired a profession for {rules.hire_price:,}"
            case records.BONUS:
                return f"bought a bonus card for {rules.bonus_price:,}"
            case records.RECRUIT:
                return f"recruited the {named}"
            case records.PLAY:
                card = self._card(BONUS_DECK, move.action - rules.base[records.PLAY])
                return f"played {card}, raising the work to {after.work_value}"
            case records.CONVERT:
                pay = counted(new.florins - old.florins, "florin")
                return f"took {counted(int(named), 'point')} and {pay} for the work"
            case records.HOLD:
                return "held the recruiting card"
            case records.CHOOSE:
                return f"chose the {named}"
            case records.PLACE:
                return f"placed the {self.config.holdings[before.subject]}"
        return "ended the turn"

    def _sales(self, move: Move[State]) -> list[str]:
        number = move.before.round
        lines = []
        for seat in range(self.rules.players):
            old, new = move.before.players[seat], move.after.players[seat]
            if old.items[number] == NONE != new.items[number]:
                lot = self._lot(new.items[number])
                lines.append(f"{self.names[seat]} won {lot} for {new.prices[number]:,}.")
        return lines

    def _points(self, move: Move[State]) -> list[str]:
        """Every point that anyone sold or scored, but for those that a work bought."""
        lines = []
        for seat in range(self.rules.players):
            old = move.before.players[seat]
            new = move.after.players[seat]
            name = self.names[seat]
            if sold := points_earned(new) - new.points - points_earned(old) + old.points:
                lines.append(f"{name} sold {counted(sold, 'point')} to pay.")
            for source, deed in _SOURCES.items():
                if points := getattr(new.earned, source) - getattr(old.earned, source):
                    lines.append(f"{name} scored {counted(points, 'point')} for {deed}.")
        return lines


def _object(move: Move[State]) -> str:
    """The card, good or number that an action names."""
    return words(move.name.partition(" ")[2])
