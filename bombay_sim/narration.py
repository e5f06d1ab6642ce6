"""Bombay in words, for people who play or watch it."""

from bombay_sim import drawing, text
from bombay_sim.records import (
    BUILD,
    BUY,
    COLOUR_NAMES,
    CONSOLIDATE,
    END,
    MARKET_NAMES,
    MOVE,
    NOBODY,
    NONE,
    PLACE_NAMES,
    SELL,
    TAKE,
    Payment,
    Rules,
    State,
)
from bombay_sim.schema import Config
from bombay_sim.scoring import empire_payout
from meeple_sim.kit import (
    Canvas,
    Guide,
    Move,
    Offer,
    count_bits,
    counted,
    first_reason,
    joined,
    listing,
)

_OPEN_COUNTRY = "Palaces stand only in open country: not in a city, at a post or on a hill."


class BombayGuide(Guide[Config, Rules, State]):
    tie_break = "clients"

    def summary(self) -> list[str]:
        config = self.config
        rules = self.rules
        prices = (f"{name} {text.price(rules, each)}" for each, name in enumerate(MARKET_NAMES))
        sales = (
            f"{place} {_payment(sale) or 'nothing'}"
            for place, sale in zip(PLACE_NAMES, rules.sales, strict=True)
        )
        extras = (
            f" Selling {name} pays {_payment(bonus)} more."
            for name, bonus in zip(COLOUR_NAMES, rules.sale_bonus, strict=True)
            if _payment(bonus)
        )
        anywhere = "A palace may stand on any site that has none."
        return [
            f"Be the richest after {counted(rules.sets, 'set')} of "
            f"{counted(self._rounds_per_set, 'round')}. Each set has a new first player. A turn "
            f"has {rules.action_points} action points (AP), and those unspent are lost. Or "
            f"consolidate: give up the whole turn for {counted(rules.consolidate_rupees, 'rupee')}."
            f" A step along a road costs {config.costs.move} AP, or {config.costs.move_to_hill} "
            "into a hill.",
            f"Buy silk at a post of its colour, {counted(rules.purchases_per_turn, 'bale')} a "
            f"turn, at the price of its market: {'; '.join(prices)}. The markets are restocked for "
            "each set, with the most plentiful colours on the left. An elephant carries "
            f"{counted(rules.elephant_capacity, 'bale')}.",
            f"Sell a bale for {rules.sell_cost} AP in a city that wants its colour. Its place in "
            f"the city's demand pays: {'; '.join(sales)}.{''.join(extras)} A city shows the totals."
            " The colour sold drops to the bottom. Your first sale in a city earns one of its "
            "tokens, if any is left.",
            f"Turn a bale into a palace for {rules.build_cost} AP, and take any bonus on the site: "
            "a city token, clients, rupees, or a free bale from the left market. You have "
            f"{counted(rules.palaces, 'palace')}, and a site holds one. "
            f"{anywhere if config.palace_sites == 'any' else _OPEN_COUNTRY} The bank pays you "
            f"{counted(rules.palace_toll, 'rupee')} whenever a rival enters.",
            "Your score is your rupees, your empire and your prestige. Empires are ranked by "
            "palaces plus clients, and then by clients; from the first down, they pay "
            f"{listing(rules.empire[: rules.players])}, and level ones share. Prestige is for "
            f"different city tokens: {self._prestige()}. Bales are worth nothing. On equal scores, "
            "more clients wins.",
        ]

    def round_name(self, number: int) -> str:
        sets, rounds = divmod(number, self._rounds_per_set)
        return f"Set {sets + 1} of {self.rules.sets}, round {rounds + 1} of {self._rounds_per_set}"

    def track(self, state: State) -> list[str]:
        return [str(number + 1) for number in range(self._rounds_per_set)] * self.rules.sets

    def prompt(self, state: State, seat: int) -> str:
        if state.must_take:
            return "Take a free bale from the left market."
        rupees = counted(state.players[seat].rupees, "rupee")
        return f"You have {counted(state.action_points, 'action point')} (AP) and {rupees}."

    def warning(self, state: State, seat: int) -> str:
        if state.turn // self.rules.players + 1 < self._rounds_per_set:
            return ""
        if state.set + 1 < self.rules.sets:
            return "The markets are restocked after this round."
        return "This is your last turn. Unsold bales are worth nothing."

    def offer(self, move: Move[State]) -> Offer:
        rules = self.rules
        action = move.action
        gain = joined(*_gained(move))
        named = move.name.partition(" ")[2]
        if action == CONSOLIDATE:
            return Offer("Consolidate", "the whole turn", gain)
        if action == END:
            return Offer("End the turn")
        if action == BUY:
            colour = _bought(move)
            price = text.price(rules, move.before.market[colour])
            return Offer(f"Buy {COLOUR_NAMES[colour]} silk", price, "a bale", button=True)
        if action >= MOVE:
            steps = f"{rules.sites[action - MOVE].entry_cost} AP"
            toll = "".join(f"its owner a toll of {paid}" for _, paid in self._tolls(move))
            return Offer(f"Move {self._way(move)}", steps, toll, badge=steps)
        if action >= TAKE:
            return Offer(f"Take {named} silk", gain="a bale", button=True)
        if action >= BUILD:
            cost = f"{rules.build_cost} AP and the {named} bale"
            left = rules.palaces - move.after.players[move.seat].palaces
            caution = f"This uses up your {named} bale, and leaves you {counted(left, 'palace')}."
            title = f"Build with {named} silk"
            return Offer(
                title, cost, joined("a palace", *_gained(move)), button=True, caution=caution
            )
        cost = f"{rules.sell_cost} AP and the {named} bale"
        return Offer(f"Sell {named} silk", cost, gain, button=True)

    def obstacles(self, state: State, seat: int) -> dict[str, str]:
        if state.must_take:
            return {}
        player = state.players[seat]
        here = self.rules.sites[player.site]
        found = {"buy": self._why_not_buy(state, seat)}
        for there in here.neighbours[: here.road_count]:
            if (cost := self.rules.sites[there].entry_cost) > state.action_points:
                found[f"move {self.config.sites.names[there]}"] = f"It takes {cost} AP to enter."
        for colour, name in enumerate(COLOUR_NAMES):
            if player.bales[colour]:
                found[f"build {name}"] = self._why_not_build(state, seat)
                found[f"sell {name}"] = self._why_not_sell(state, here.city, colour)
        return {action: reason for action, reason in found.items() if reason}

    def tell(self, move: Move[State], openly: bool) -> str:
        tolls = [f"{self.names[seat]} got a toll of {paid}." for seat, paid in self._tolls(move)]
        restock = ["The markets were restocked."] * (
            move.before.set < move.after.set < self.rules.sets
        )
        return " ".join([f"{self.names[move.seat]} {self._deed(move)}.", *tolls, *restock])

    def reckoning(self, state: State) -> list[str]:
        lines = []
        for seat, player in enumerate(state.players[: self.rules.players]):
            empire = f"{counted(player.palaces, 'palace')} and {counted(player.clients, 'client')}"
            tokens = count_bits(player.city_colours)
            payout = empire_payout(self.rules, state, player)
            lines.append(
                f"{self.names[seat]}: empire {payout} for {empire}; "
                f"prestige {self.rules.prestige[tokens]} for {counted(tokens, 'city token')}."
            )
        return lines

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return drawing.panels(self.config, self.rules, state, seat, self.names)

    @property
    def _rounds_per_set(self) -> int:
        return self.rules.turns_per_set // self.rules.players

    def _prestige(self) -> str:
        payouts = self.config.prestige
        return listing(
            f"{count}{' or more' * (count + 1 == len(payouts))} pay {payout}"
            for count, payout in enumerate(payouts)
            if payout
        )

    def _why_not_buy(self, state: State, seat: int) -> str:
        rules = self.rules
        player = state.players[seat]
        if (colour := state.plots[player.site].post_colour) == NONE:
            return ""
        price = rules.prices[state.market[colour]]
        silk = f"{COLOUR_NAMES[colour].title()} silk"
        return first_reason(
            {
                f"{silk} is sold out for this set.": not state.stock[colour],
                "You may buy no more this turn.": state.purchases >= rules.purchases_per_turn,
                "You cannot buy: your elephant is full.": player.load >= rules.elephant_capacity,
                f"{silk} takes {price.action_points} AP.": price.action_points
                > state.action_points,
                f"{silk} costs {counted(price.rupees, 'rupee')}.": price.rupees > player.rupees,
            }
        )

    def _why_not_build(self, state: State, seat: int) -> str:
        rules = self.rules
        player = state.players[seat]
        is_taken = state.plots[player.site].palace_owner != NOBODY
        return first_reason(
            {
                "You have no palace left to build.": player.palaces >= rules.palaces,
                _OPEN_COUNTRY: not rules.sites[player.site].allows_palace,
                "You cannot build: this site has a palace.": is_taken,
                f"Building takes {rules.build_cost} AP.": rules.build_cost > state.action_points,
            }
        )

    def _why_not_sell(self, state: State, city: int, colour: int) -> str:
        if city == NONE:
            return ""
        if colour not in list(state.cities[city].demand):
            return f"This city does not want {COLOUR_NAMES[colour]} silk."
        cost = self.rules.sell_cost
        return f"Selling takes {cost} AP." if cost > state.action_points else ""

    def _deed(self, move: Move[State]) -> str:
        action = move.action
        named = move.name.partition(" ")[2]
        gain = joined(*_gained(move))
        if action >= MOVE:
            return f"moved {self._way(move)}"
        if action >= TAKE:
            return f"took a free bale of {named} silk"
        if action >= BUILD:
            return f"built a palace with {named} silk" + f", and got {gain}" * bool(gain)
        if action >= SELL:
            city = self._place(move.before, move.before.players[move.seat].site)
            return f"sold {named} silk in {city} for {gain or 'nothing'}"
        if action == BUY:
            colour = _bought(move)
            rupees = self.rules.prices[move.before.market[colour]].rupees
            return f"bought {COLOUR_NAMES[colour]} silk for {counted(rupees, 'rupee')}"
        return "ended the turn" if action == END else f"consolidated for {gain or 'nothing'}"

    def _way(self, move: Move[State]) -> str:
        """Such as "east to the blue post", as the map is drawn."""
        cells = text.site_cells(self.config)
        x, y = cells[move.before.players[move.seat].site]
        to_x, to_y = cells[move.action - MOVE]
        bearings = {"north": to_y < y, "south": to_y > y, "west": to_x < x, "east": to_x > x}
        heading = "-".join(word for word, holds in bearings.items() if holds)
        return f"{heading} to {self._place(move.before, move.action - MOVE)}"

    def _place(self, state: State, site: int) -> str:
        name = self.config.sites.names[site]
        plot = state.plots[site]
        if self.rules.sites[site].city != NONE:
            return text.proper_name(name) or name
        if plot.post_colour != NONE:
            return f"the {COLOUR_NAMES[plot.post_colour]} post"
        if name in self.config.sites.hills:
            return "the hill"
        if plot.palace_owner != NOBODY:
            return "a palace"
        return "open country" if plot.token == NONE else "a bonus site"

    def _tolls(self, move: Move[State]) -> list[tuple[int, str]]:
        players = zip(move.before.players, move.after.players, strict=True)
        paid = (new.tolls - old.tolls for old, new in players)
        return [(seat, counted(toll, "rupee")) for seat, toll in enumerate(paid) if toll]


def _bought(move: Move[State]) -> int:
    return move.before.plots[move.before.players[move.seat].site].post_colour


def _gained(move: Move[State]) -> list[str]:
    old = move.before.players[move.seat]
    new = move.after.players[move.seat]
    return [
        *_wealth(new.rupees - old.rupees, new.clients - old.clients),
        "a city token" if new.city_colours != old.city_colours else "",
        "a free bale" if move.after.must_take else "",
    ]


def _payment(payment: Payment) -> str:
    return joined(*_wealth(payment.rupees, payment.clients))


def _wealth(rupees: int, clients: int) -> list[str]:
    amounts = {"rupee": rupees, "client": clients}
    return [counted(count, noun) for noun, count in amounts.items() if count > 0]
