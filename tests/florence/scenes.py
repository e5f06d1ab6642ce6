"""Lays out Florence positions by name."""

import functools

import meeple_sim as ms
from florence_sim.invariants import check_state
from florence_sim.records import BONUS_DECK, PRESTIGE_DECK, PROFESSION_DECK
from tests.florence.geometry import cells_in, mask_of, placements
from tests.support import legal

SHIPPED_GAME = ms.load_game("florence")


@functools.cache
def _undealt(players):
    return _load(players, {})


def _load(players, overrides):
    no_deal = {"professions_dealt": 0, "professions_discarded": 0}
    return ms.load_game("florence", players, overrides={**no_deal, **overrides})


class Scene:
    """The first turn of a round, or its first auction, before anyone has a card or a tile."""

    def __init__(self, auction=False, round=1, players=4, **overrides):
        self.game = _load(players, overrides) if overrides else _undealt(players)
        self.config = self.game.config
        self.state = self.game.new_state(1)
        self.record = self.state.record
        self.players = list(self.record.players[:players])
        self.me = self.players[0]
        self.numbers = {name: number for number, name in self.config.holdings.items()}
        for _ in range(round - 1):
            self.finish_round()
        if not auction:
            self.finish_auctions()

    def play(self, *actions):
        self.check()
        for action in actions:
            self.state.apply(action)
            self.check()
        return self

    def check(self):
        check_state(self.game.rules_record, self.record)

    def legal(self, verb=""):
        return {name for name in legal(self.state) if name.startswith(verb)}

    def place_anywhere(self):
        return self.play(min(self.legal("place")))

    def finish_auctions(self):
        while self.legal("decline"):
            self.state.apply("decline")

    def finish_round(self):
        self.finish_auctions()
        while self.legal("end"):
            self.state.apply("end")

    def win(self, stack):
        """The opener gets it for the opening bid."""
        self.play(f"open {stack}")
        while self.legal("pass"):
            self.play("pass")
        return self

    @property
    def mover(self):
        return self.state.current_player

    def part(self, name):
        return self.state.score_parts()[name].tolist()

    def count(self, name, seat=0):
        return self.players[seat].holdings[self.numbers[name]]

    def fund(self, florins, points=0, seat=0):
        player = self.players[seat]
        player.florins = florins
        player.points = points
        player.earned.works = points
        return self

    def hold(self, *cards, seat=0):
        for name in cards:
            kind, card = self._take_from_deck(name)
            self.players[seat].cards[kind] |= 1 << card
            self._add(seat, "hand", kind == PROFESSION_DECK)
            if kind == PRESTIGE_DECK:
                self.own("prestige", seat=seat)
        return self

    def table(self, *professions, seat=0):
        for name in professions:
            _, card = self._take_from_deck(name)
            self.players[seat].table |= 1 << card
            self.players[seat].worked |= 1 << card
            self._add(seat, "works")
        return self

    def own(self, *goods, seat=0):
        """Tiles are packed from the bottom row up, whether or not they touch."""
        for name in goods:
            self.record.supply[self.numbers[name]] -= 1
            self._add(seat, name)
            self._add(seat, "hand", name == "recruiting")
            self._add(seat, "freedoms", name in self.config.freedoms)
            if landscape := self.config.landscapes.get(name):
                self._add(seat, "landscapes")
                self._add(seat, "landscape_types", self.count(name, seat) == 1)
                self._lay(seat, name, landscape.outline)
            if building := self.config.buildings.get(name):
                self._add(seat, "buildings")
                self._add(seat, f"{building.size}_buildings")
                self._add(
                    seat, "building_sizes", self.count(f"{building.size}_buildings", seat) == 1
                )
                self.players[seat].built_on |= self._lay(seat, name, building.outline)
        return self

    def on_top(self, *cards):
        for name in reversed(cards):
            kind, card = self._take_from_deck(name)
            deck = self.record.decks[kind]
            deck.cards = [card, *deck.cards[: deck.size]]
            deck.size += 1
        return self

    def deck(self, kind=BONUS_DECK):
        return deck_of(self.state, kind)

    def _add(self, seat, name, count=1):
        self.players[seat].holdings[self.numbers[name]] += count

    def _take_from_deck(self, name):
        kind = next(kind for kind, names in enumerate(self.config.decks) if name in names)
        deck = self.record.decks[kind]
        card = self.config.decks[kind].index(name)
        deck.cards = [*(other for other in deck.cards[: deck.size] if other != card), 0]
        deck.size -= 1
        return kind, card

    def _lay(self, seat, name, outline):
        player = self.players[seat]
        width = len(self.config.grid[0])
        height = len(self.config.grid)
        options = placements(outline, width, height, cells_in(player.covered, width)).values()
        cells = min(options, key=lambda cells: sorted((row, column) for column, row in cells))
        player.covered |= mask_of(cells, width)
        for column, row in cells:
            player.tiles[row * width + column] = self.numbers[name]
        self._add(seat, "empty_cells", -len(cells))
        return mask_of(cells, width)


def deck_of(state, kind):
    deck = state.record.decks[kind]
    return [state.game.config.decks[kind][card] for card in deck.cards[: deck.size]]


def hand_of(state, seat, kind=PROFESSION_DECK):
    cards = state.record.players[seat].cards[kind]
    return {name for card, name in enumerate(state.game.config.decks[kind]) if cards >> card & 1}
