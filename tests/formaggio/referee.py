"""A second, plain implementation of the rules, over names and sets, to check the engine against.

It reads the rules as a document. Only the deal and the order cards drawn come from the engine.
"""

from collections import Counter
from dataclasses import dataclass, field

from formaggio_sim.records import RESOURCE_NAMES, VENUE_NAMES
from tests.formaggio.table import open_orders


@dataclass
class Seat:
    board: dict
    place: int
    cheeses: set = field(default_factory=set)  # of (venue, space)
    stock: Counter = field(default_factory=Counter)
    spent: Counter = field(default_factory=Counter)
    orders: Counter = field(default_factory=Counter)
    back_on: Counter = field(default_factory=Counter)
    used: set = field(default_factory=set)  # parlours and structures
    this_turn: set = field(default_factory=set)
    parlour: dict | None = None
    gondolas: int = 0


def climb(ladder, count):
    rungs = [0, *ladder["points"]]
    while len(rungs) <= count:
        rungs.append(rungs[-1] + ladder["each_more"])
    return rungs[count]


class Referee:
    def __init__(self, state):
        record, rules, players = state.record, state.game.rules, state.game.players
        self.state, self.rules, self.players = state, rules, players
        self.turn, self.held, self.over = 0, Counter(), False
        self.venues = [VENUE_NAMES[venue] for venue in record.venues]
        self.resources = [RESOURCE_NAMES[resource] for resource in record.resources]
        self.tokens = dict(zip(rules["regioni"]["regions"], record.region_tokens, strict=False))
        self.tiles = [
            {name for n, name in enumerate(rules["vigneto"]["spaces"]) if mask >> n & 1}
            for mask in record.vintages
        ]
        grid = {n: complex(s["row"], s["column"]) for n, s in rules["venezia"]["spaces"].items()}
        self.canals = [
            (a, b) for a in grid for b in grid if int(a) < int(b) and abs(grid[a] - grid[b]) == 1
        ]
        self.afloat = {canal for n, canal in enumerate(self.canals) if record.gondolas >> n & 1}
        boards = list(rules["boards"].values())
        self.seats = [
            Seat(boards[record.players[number].board], place)
            for number, place in enumerate(rules["places"][str(players)])
        ]
        for number, seat in enumerate(self.seats):
            for step, side in ((1, "left"), (2, "opposite")):
                resource = self.resources[(seat.place + step) % 4]
                seat.stock[resource] += rules["start_resources"][side]
            self.note_draws(number)

    def note_draws(self, number):
        seat, cards = self.seats[number], Counter(open_orders(self.state, number))
        assert cards >= seat.orders
        assert cards.total() == seat.stock["orders"]
        seat.orders = cards

    def facing(self, seat):
        quadrant = (seat.place - self.turn) % 4
        return self.venues[quadrant], self.resources[quadrant]

    def free_canals(self, seat):
        if len(self.afloat) == self.rules["venezia"]["gondolas"]:
            return set()
        own = {space for venue, space in seat.cheeses if venue == "venezia"}
        return {canal for canal in self.canals if own & set(canal)} - self.afloat

    def usable(self, seat):
        venue, _ = self.facing(seat)
        return {
            name: space
            for name, space in self.rules[venue]["spaces"].items()
            if len(seat.cheeses) < self.rules["cheese_tokens"]
            and space["min_players"] <= self.players
            and not any((venue, name) in anyone.cheeses for anyone in self.seats)
            and (space["icon"] == "none" or seat.stock["fruit"] >= self.rules["icon_cost"])
        }

    def puts(self, seat, parlour):
        return {
            f"put {self.facing(seat)[0]} {name}"
            for name, space in self.usable(seat).items()
            if all(parlour[key] in ("any", space[key]) for key in ("type", "age"))
        }

    def legal(self, number):
        seat = self.seats[number]
        venue, resource = self.facing(seat)
        if self.over or "end" in seat.this_turn:
            return set()
        if seat.gondolas:
            return {f"gondola {a}-{b}" for a, b in self.free_canals(seat)}
        if seat.parlour:
            return self.puts(seat, seat.parlour)
        hand = [name for name in ("soft", "hard", "blue") if seat.back_on[name] <= self.turn]
        plots = [plot for plot in "123" if self.held[resource, plot] <= self.turn]
        once = {
            f"make {venue} {n}" for n, each in self.usable(seat).items() if each["type"] in hand
        }
        once |= {f"gather {plot} {worker}" for plot in plots for worker in hand}
        once |= {f"barn {worker}" for worker in hand if "barn" in seat.used}
        actions = {"end"} | {name for name in once if name.split()[0] not in seat.this_turn}
        for name, parlour in seat.board["parlours"].items():
            affordable = name not in seat.used and seat.stock["livestock"] >= parlour["cost"]
            if affordable and self.puts(seat, parlour):
                actions.add(f"milk {name}")
        for name in seat.board.keys() - seat.used - {"parlours"}:
            if seat.stock["structures"] >= seat.board[name]["cost"]:
                actions.add(f"build {name}")
        return actions

    def gain(self, seat, resource, amount):
        greenhouse = seat.board["greenhouse"]
        ready = "greenhouse" in seat.used - seat.this_turn
        if amount and ready and greenhouse["resource"] == resource:
            seat.this_turn.add("greenhouse")
            amount += greenhouse["gain"]
        seat.stock[resource] += amount

    def spend(self, seat, resource, amount):
        seat.stock[resource] -= amount
        seat.spent[resource] += amount

    def follow(self, number, action):
        """Play an action that the engine has just played."""
        seat, (verb, *words) = self.seats[number], action.split()
        seat.this_turn.add(verb)
        if verb == "gather":
            plot, (_, resource) = self.rules["gather"][words[0]], self.facing(seat)
            seat.back_on[words[1]] = self.held[resource, words[0]] = self.turn + plot["turns"]
            self.gain(seat, resource, plot["gain"])
        elif verb == "barn":
            seat.back_on[words[0]] = self.turn + seat.board["barn"]["turns"]
            self.gain(seat, seat.board["barn"]["resource"], seat.board["barn"]["gain"])
        elif verb == "build":
            seat.used.add(words[0])
            self.spend(seat, "structures", seat.board[words[0]]["cost"])
        elif verb == "milk":
            seat.used.add(words[0])
            seat.parlour = seat.board["parlours"][words[0]]
            self.spend(seat, "livestock", seat.parlour["cost"])
        elif verb == "gondola":
            self.afloat.add(tuple(words[0].split("-")))
            seat.gondolas -= 1
        elif verb != "end":
            self.place(seat, *words)
        if seat.gondolas and not self.free_canals(seat):
            seat.gondolas = 0
        self.note_draws(number)
        if all("end" in each.this_turn for each in self.seats):
            self.rotate()

    def place(self, seat, venue, name):
        rules, space, dock = self.rules, self.rules[venue]["spaces"][name], seat.board["dock"]
        if not seat.parlour:
            seat.back_on[space["type"]] = self.turn + rules["ageing"][space["age"]]
        seat.parlour = None
        seat.cheeses.add((venue, name))
        self.spend(seat, "fruit", 0 if space["icon"] == "none" else rules["icon_cost"])
        order = f"{space['type']} {space['age'].replace('platinum', rules['platinum_fills'])}"
        if seat.orders[order]:
            seat.orders[order] -= 1
            self.spend(seat, "orders", 1)
        if "dock" in seat.used and dock["venue"] == venue:
            self.gain(seat, dock["resource"], dock["gain"])
        if venue == "venezia":
            seat.gondolas = rules["venezia"]["launches"][space["age"]]

    def rotate(self):
        rules = self.rules
        self.turn += 1
        for seat in self.seats:
            seat.this_turn.clear()
            self.over |= len(seat.cheeses) == rules["cheese_tokens"]
        self.over |= self.turn == rules["max_turns"]
        self.over |= self.players == 1 and self.turn == rules["solo_turns"]

    def cheeses(self, seat, venue):
        spaces = self.rules[venue]["spaces"]
        return {name: spaces[name] for where, name in seat.cheeses if where == venue}

    def regions(self, seat):
        tie, points = self.rules["regioni"]["players"][str(self.players)]["tie"], 0
        for region, token in self.tokens.items():
            own, *everyone = (
                sum(region in space["regions"] for space in self.cheeses(each, "regioni").values())
                for each in (seat, *self.seats)
            )
            if own == max(everyone) > 0:
                points += token if everyone.count(own) == 1 else tie
        return points

    def score(self, number):
        """Between turns."""
        rules, seat = self.rules, self.seats[number]
        own = {venue: self.cheeses(seat, venue) for venue in VENUE_NAMES}
        parts = {
            venue: sum(rules[venue]["points"][space["age"]] for space in own[venue].values())
            for venue in ("vigneto", "venezia", "banca")
        }
        for tables in self.tiles:
            held = len(tables & own["vigneto"].keys())
            parts["vigneto"] += climb(rules["vigneto"]["vintage_points"], held)
        for name in own["venezia"]:
            beside = sum(name in canal for canal in self.afloat)
            parts["venezia"] += rules["venezia"]["gondola_points"][beside]
        for axis in ("row", "column"):
            for count in Counter(space[axis] for space in own["banca"].values()).values():
                parts["banca"] += climb(rules["banca"]["line_points"], count)
        icons = Counter(space["icon"] for spaces in own.values() for space in spaces.values())
        built, headquarters = seat.used & seat.board.keys(), seat.board["headquarters"]
        counted = seat.spent[headquarters["resource"]] if "headquarters" in built else 0
        return parts | {
            "regioni": self.regions(seat),
            "orders": climb(rules["order_points"], seat.spent["orders"]),
            "fruit": rules["fruit_points"] * icons["fruit"] * icons["jam"],
            "structures": rules["structure_points"] * len(built) + headquarters["points"] * counted,
            "leftovers": seat.stock.total() // rules["leftovers_per_point"],
        }
