"""The Princes of Florence in words, for people who play or watch it."""

from florence_sim import records, text
from florence_sim.actions import BIDS
from florence_sim.drawing.panels import panels
from florence_sim.purchases import building_price
from florence_sim.purse import wealth
from florence_sim.records import (
    DECK_NAMES,
    NONE,
    PASS_ON,
    PROFESSION_DECK,
    RAISE,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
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


class FlorenceGuide(Guide[Config, Rules, State]):
    secret_parts = ("prestige_cards",)

    def summary(self) -> list[str]:
        config = self.config
        rules = self.rules
        return [
            f"Have the most points after {counted(rules.rounds, 'round')}. A round has auctions, "
            f"and then {counted(rules.actions_per_turn, 'action')} for each player.",
            f"You may win one auction a round. Bids open at {rules.opening_bid:,} florins and rise "
            f"by {rules.bid_step:,}. Landscapes please professions, jesters add to every work, "
            f"builders lower the price of buildings ({listing(config.building_prices)}), a "
            "prestige card scores at the end, and a recruiting card takes a rival's profession.",
            f"An action builds, introduces a freedom ({rules.freedom_price:,}), hires a profession "
            f"({rules.hire_price:,}), buys a bonus card ({rules.bonus_price:,}), or completes a "
            f"work. Buildings may not touch until you have {rules.builders_to_touch} builders.",
            f"A work is worth {rules.building_value} for its building, {rules.landscape_value} for "
            f"its landscape and {rules.freedom_value} for its freedom, {rules.jester_value} for "
            f"each jester, and {rules.card_value} for each of your profession and recruiting "
            "cards, plus any bonus cards. A card shows its value now. It must reach the round's "
            f"minimum ({listing(rules.minimum_values[: rules.rounds])}).",
            f"A work pays {rules.florins_per_value:,} florins for each of its value, from which "
            f"you may buy points at {rules.conversion_price:,}. The round's best work scores "
            f"{rules.best_work_points}, a building {rules.building_points}, a repeated landscape "
            f"{rules.extra_landscape_points} and a further builder {rules.extra_builder_points}. "
            f"If you cannot pay for something, points are sold at {rules.sale_price:,}.",
        ]

    def round_name(self, number: int) -> str:
        return f"Round {number + 1} of {self.rules.rounds}"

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
                return f"Seat {state.leader} bids {state.bid:,} for {lot}. You have {florins}."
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
        drawn = f"one card of {rules.cards_drawn}"
        match rules.verbs[move.action]:
            case records.OPEN:
                cost = f"{counted(rules.opening_bid, 'florin')} or more"
                is_any = rules.one_landscape_stack and good == records.LANDSCAPE
                gain = "a landscape of your choice" if is_any else self._use(old, good)
                return Offer(f"Open an auction for {self._lot(good)}", cost, gain)
            case records.BID if move.name == BIDS[RAISE]:
                return Offer(f"Bid {before.bid + rules.bid_step:,}")
            case records.BID:
                return Offer("Pass")
            case records.DECLINE:
                return Offer("Buy nothing this round")
            case records.END:
                return Offer("End the turn")
            case records.WORK:
                return Offer(f"Put the {named} to work", "an action", f"value {after.work_value}")
            case records.BUILD:
                cost = self._cost(move, building_price(rules, old))
                gain = joined(counted(rules.building_points, "point"), self._use(old, good))
                return Offer(f"Build the {named}", cost, gain)
            case records.INTRODUCE:
                cost = self._cost(move, rules.freedom_price)
                return Offer(f"Introduce freedom of {named}", cost, self._use(old, good))
            case records.CHOOSE:
                return Offer(f"Choose the {named}", gain=self._use(old, good))
            case records.PLACE:
                turn, cell = named.split()
                tile = self.config.holdings[before.subject]
                return Offer(f"Place the {tile} from {cell}, in orientation {turn}")
            case records.HIRE:
                return Offer("Hire a profession", self._cost(move, rules.hire_price), drawn)
            case records.BONUS:
                return Offer("Buy a bonus card", self._cost(move, rules.bonus_price), drawn)
            case records.RECRUIT:
                return Offer(f"Recruit the {named}", _CARDS["recruiting"])
            case records.PLAY:
                more = after.work_value - before.work_value
                return Offer(f"Play {named}", gain=f"{more} more value", badge=f"+{more}")
            case records.CONVERT:
                pay = new.florins - old.florins
                return Offer(f"Take {counted(int(named), 'point')} and {counted(pay, 'florin')}")
            case records.HOLD:
                return Offer("Hold the card")
        return Offer(move.name.replace("_", " ").capitalize())

    def tell(self, move: Move[State], openly: bool) -> str:
        deed = f"Seat {move.seat} {self._deed(move, openly)}."
        return " ".join([deed, *self._sales(move), *self._prizes(move)])

    def bidding(self, state: State, seat: int) -> Bidding | None:
        if state.step != records.BIDDING:
            return None
        step = self.rules.bid_step
        most = wealth(self.rules, state.players[seat])
        lot = f"{self._lot(state.subject)} in round {state.round + 1}"
        return Bidding(lot, range(state.bid + step, most + 1, step), BIDS[RAISE], BIDS[PASS_ON])

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state, seat)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return panels(self.config, self.rules, state, seat, openly)

    def _lot(self, stack: int) -> str:
        name = self.config.stacks[stack]
        return _CARDS.get(name, f"the {name}")

    def _use(self, player: Player, good: int) -> str:
        """What a good would do for the player."""
        config = self.config
        rules = self.rules
        if good < records.LANDSCAPE:
            return (
                f"{rules.jester_value} more value for every work",
                "cheaper buildings, or closer ones",
                f"one card of {rules.cards_drawn}, which may score at the end",
                "a profession from a rival's table",
            )[good]
        wishers = [
            config.decks[PROFESSION_DECK][card]
            for card in members_of(player.cards[PROFESSION_DECK])
            if has_bit(rules.estimates.wishes[card], good) and not player.holdings[good]
        ]
        return f"a wish of your {joined(*wishers)}" if wishers else ""

    def _cost(self, move: Move[State], price: int) -> str:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        sold = old.points - new.points + new.earned.buildings - old.earned.buildings
        selling = f", selling {counted(sold, 'point')}" if sold else ""
        return f"an action and {counted(price, 'florin')}{selling}"

    def _deed(self, move: Move[State], openly: bool) -> str:
        rules = self.rules
        before = move.before
        after = move.after
        named = _object(move)
        old, new = before.players[move.seat], after.players[move.seat]
        match rules.verbs[move.action]:
            case records.DISCARD:
                return f"discards the {named}" if openly else "discards a profession"
            case records.KEEP:
                return f"keeps a {DECK_NAMES[before.subject]} card" + f": {named}" * openly
            case records.OPEN:
                lot = self._lot(move.action - rules.base[records.OPEN])
                return f"opens at {rules.opening_bid:,} for {lot}"
            case records.BID if move.name == BIDS[RAISE]:
                return f"bids {before.bid + rules.bid_step:,}"
            case records.BID:
                return "passes"
            case records.DECLINE:
                return "buys nothing this round"
            case records.WORK:
                return f"puts the {named} to work, at value {after.work_value}"
            case records.BUILD:
                price = building_price(rules, old)
                return f"builds the {named} for {f'{price:,}' if price else 'nothing'}"
            case records.INTRODUCE:
                return f"introduces freedom of {named} for {rules.freedom_price:,}"
            case records.HIRE:
                return f"hires a profession for {rules.hire_price:,}"
            case records.BONUS:
                return f"buys a bonus card for {rules.bonus_price:,}"
            case records.RECRUIT:
                return f"recruits the {named}"
            case records.PLAY:
                return f"plays {named}, raising the work to {after.work_value}"
            case records.CONVERT:
                pay = counted(new.florins - old.florins, "florin")
                return f"takes {counted(int(named), 'point')} and {pay} for the work"
            case records.HOLD:
                return "holds the recruiting card"
            case records.CHOOSE:
                return f"chooses the {named}"
            case records.PLACE:
                scored = f", and scores {move.points}" * bool(move.points)
                return f"places the {self.config.holdings[before.subject]}{scored}"
        return "ends the turn"

    def _sales(self, move: Move[State]) -> list[str]:
        number = move.before.round
        lines = []
        for seat in range(self.rules.players):
            old, new = move.before.players[seat], move.after.players[seat]
            if old.items[number] == NONE != new.items[number]:
                lot = self._lot(new.items[number])
                lines.append(f"Seat {seat} wins {lot} for {new.prices[number]:,}.")
        return lines

    def _prizes(self, move: Move[State]) -> list[str]:
        players = zip(move.before.players, move.after.players, strict=True)
        gains = (new.earned.best_work - old.earned.best_work for old, new in players)
        return [
            f"Seat {seat} scores {points} for the round's best work."
            for seat, points in enumerate(gains)
            if points
        ]


def _object(move: Move[State]) -> str:
    """The card, good or number that an action names."""
    return move.name.partition(" ")[2].replace("_", " ")
