"""Lays out Bombay positions by name."""

import meeple_sim as ms
from bombay_sim.market import assign_markets
from bombay_sim.records import COLOUR_NAMES, TOKEN_NAMES


class Scene:
    """Seat 0's first turn, with 10 rupees, blue on the left, orange in the middle."""

    def __init__(self, at="plain1", players=4, rules=None, **overrides):
        self.game = ms.load_game("bombay", players, rules, {"start_rupees": 10, **overrides})
        self.state = self.game.new_state(1)
        self.record = self.state.record
        self.me = self.record.players[0]
        self.put(0, at)
        self.stock(blue=4, orange=3, purple=1, yellow=1)

    def site(self, name):
        return self.game.config.sites.names.index(name)

    def plot(self, name):
        return self.record.plots[self.site(name)]

    def city(self, name):
        return self.record.cities[self.game.config.sites.cities.index(name)]

    def put(self, seat, site):
        self.record.players[seat].site = self.site(site)

    def stock(self, **counts):
        self.record.stock = [counts.get(colour, 0) for colour in COLOUR_NAMES]
        assign_markets(self.record)

    def carry(self, *colours, seat=0):
        player = self.record.players[seat]
        player.bales = [colours.count(name) for name in COLOUR_NAMES]
        player.load = len(colours)

    def carried(self, seat=0):
        return _by_name(self.record.players[seat].bales)

    def in_stock(self):
        return _by_name(self.record.stock)

    def post(self, name, colour):
        self.plot(name).post_colour = COLOUR_NAMES.index(colour)

    def token(self, name, kind, colour=-1):
        self.plot(name).token = TOKEN_NAMES.index(kind)
        self.plot(name).token_colour = colour

    def demand(self, city, *colours):
        if colours:
            self.city(city).demand = map(COLOUR_NAMES.index, colours)
        return tuple(COLOUR_NAMES[colour] for colour in self.city(city).demand)

    def play(self, *actions):
        for action in actions:
            self.state.apply(action)

    def others_pass(self):
        while self.state.current_player != 0:
            self.state.apply("consolidate")

    def legal(self, verb=""):
        names = map(self.game.action_name, self.state.legal_actions())
        return {name for name in names if name.startswith(verb)}


def _by_name(counts):
    return {name: count for name, count in zip(COLOUR_NAMES, counts, strict=True) if count}
