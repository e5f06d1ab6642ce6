"""Bombay in words, for people who play or watch it."""

from bombay_sim import drawing, text
from bombay_sim.records import (
    BUILD,
    BUY,
    COLOUR_NAMES,
    CONSOLIDATE,
    END,
    MARKETS,
    MOVE,
    SELL,
    TAKE,
    Rules,
    State,
)
from bombay_sim.schema import Config
from meeple_sim.kit import Canvas, Guide, Move, Offer, counted, joined, listing


class BombayGuide(Guide[Config, Rules, State]):
    def summary(self) -> list[str]:
        config = self.config
        rules = self.rules
        prices = "; ".join(text.price(rules, market) for market in range(MARKETS))
        sales = "; ".join(_wealth(sale.rupees, sale.clients) or "nothing" for sale in rules.sales)
        return [
            f"Be the richest after {counted(rules.sets, 'set')} of "
            f"{counted(self._rounds_per_set, 'round')}. A turn has {rules.action_points} action "
            f"points (AP), or you may rest for {counted(rules.consolidate_rupees, 'rupee')}. A "
            f"step along a road costs {config.costs.move} AP, or {config.costs.move_to_hill} into "
            "a hill.",
            f"Buy silk at a post of its colour, {counted(rules.purchases_per_turn, 'bale')} a "
            f"turn. From the left market to the right, the prices are: {prices}. The markets are "
            f"restocked for each set. An elephant carries {rules.elephant_capacity}.",
            f"Sell a bale for {rules.sell_cost} AP in a city that wants it. From the top of its "
            f"demand down, that pays: {sales}. Some colours pay more, as the city shows. The "
            "colour sold drops to the bottom, and a first sale there earns the city's token.",
            f"Turn a bale into a palace for {rules.build_cost} AP, and take any bonus on the site. "
            f"The bank pays you {counted(rules.palace_toll, 'rupee')} whenever a rival enters.",
            "Your score is your rupees, plus a payout for your rank in palaces and clients "
            f"({listing(rules.empire[: rules.players])}), plus prestige for 0, 1, 2 or more "
            f"different city tokens ({listing(config.prestige)}).",
        ]

    def round_name(self, number: int) -> str:
        sets, rounds = divmod(number, self._rounds_per_set)
        return f"Set {sets + 1} of {self.rules.sets}, round {rounds + 1} of {self._rounds_per_set}"

    def prompt(self, state: State, seat: int) -> str:
        if state.must_take:
            return "Take a free bale from the left market."
        rupees = counted(state.players[seat].rupees, "rupee")
        return f"You have {counted(state.action_points, 'action point')} (AP) and {rupees}."

    def offer(self, move: Move[State]) -> Offer:
        rules = self.rules
        action = move.action
        gain = self._gains(move)
        named = move.name.partition(" ")[2]
        if action == CONSOLIDATE:
            return Offer("Consolidate", "the whole turn", gain)
        if action == END:
            return Offer("End the turn")
        if action == BUY:
            colour = self._bought(move)
            price = text.price(rules, move.before.market[colour])
            return Offer(f"Buy {COLOUR_NAMES[colour]} silk", price, "a bale", button=True)
        if action >= MOVE:
            steps = f"{rules.sites[action - MOVE].entry_cost} AP"
            return Offer(f"Move to {named}", steps, self._toll(move), badge=steps)
        if action >= TAKE:
            return Offer(f"Take {named} silk", gain="a bale", button=True)
        if action >= BUILD:
            cost = f"{rules.build_cost} AP, the {named} bale"
            return Offer(f"Build with {named} silk", cost, joined("a palace", gain), button=True)
        return Offer(f"Sell {named} silk", f"{rules.sell_cost} AP", gain, button=True)

    def tell(self, move: Move[State], openly: bool) -> str:
        restocked = move.before.set < move.after.set < self.rules.sets
        return f"Seat {move.seat} {self._deed(move)}." + " The markets are restocked." * restocked

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return drawing.panels(self.config, self.rules, state, seat)

    @property
    def _rounds_per_set(self) -> int:
        return self.rules.turns_per_set // self.rules.players

    def _deed(self, move: Move[State]) -> str:
        action = move.action
        named = move.name.partition(" ")[2]
        gain = self._gains(move)
        site = self.config.sites.names[move.before.players[move.seat].site]
        if action >= MOVE:
            return f"moves to {named}" + (f", with {toll}" if (toll := self._toll(move)) else "")
        if action >= TAKE:
            return f"takes a free bale of {named} silk"
        if action >= BUILD:
            return f"builds a palace at {site} with {named} silk" + f", and gets {gain}" * bool(
                gain
            )
        if action >= SELL:
            return f"sells {named} silk in {site} for {gain or 'nothing'}"
        if action == BUY:
            colour = self._bought(move)
            rupees = self.rules.prices[move.before.market[colour]].rupees
            return f"buys {COLOUR_NAMES[colour]} silk for {counted(rupees, 'rupee')}"
        return "ends the turn" if action == END else f"consolidates for {gain or 'nothing'}"

    def _bought(self, move: Move[State]) -> int:
        return move.before.plots[move.before.players[move.seat].site].post_colour

    def _gains(self, move: Move[State]) -> str:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        return joined(
            *_wealth(new.rupees - old.rupees, new.clients - old.clients).split(" and "),
            "a city token" if new.city_colours != old.city_colours else "",
            "a free bale" if move.after.must_take else "",
        )

    def _toll(self, move: Move[State]) -> str:
        for seat in range(self.rules.players):
            if toll := move.after.players[seat].tolls - move.before.players[seat].tolls:
                return f"{counted(toll, 'rupee')} from the bank to seat {seat}"
        return ""


def _wealth(rupees: int, clients: int) -> str:
    amounts = {"rupee": rupees, "client": clients}
    return joined(*(counted(count, noun) for noun, count in amounts.items() if count > 0))
