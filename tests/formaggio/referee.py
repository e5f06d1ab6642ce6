"""A second, plain implementation of the rules, over names and sets, to check the engine against.

It reads the rules as a document. Only the deal and the order cards drawn come from the engine.
Each mechanism is a method of its name that scores it.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from formaggio_sim.records import RESOURCE_NAMES, STRUCTURE_NAMES, VENUE_NAMES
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
    line: list = field(default_factory=list)  # of wine tiles, left to right
    tile: tuple | None = None  # that must join it
    must_take: bool = False


def climb(ladder, count):
    rungs = [0, *ladder["points"]]
    while len(rungs) <= count:
        rungs.append(rungs[-1] + ladder["each_more"])
    return rungs[count]


def wine_tiles(rules):
    """Each as (left icon, bottles, right icon), in the order in which the state numbers them."""
    return [
        (left, own["bottles"][n] if isinstance(own["bottles"], list) else own["bottles"], right)
        for _, own in sorted(rules["tiles"].items())
        for n, (left, right) in enumerate(own["icons"])
    ]


class Referee:
    def __init__(self, state):
        record = state.record
        rules = state.game.rules
        players = state.game.players
        self.state = state
        self.rules = rules
        self.players = players
        self.turn = 0
        self.held = Counter()
        self.over = False
        self.venues = [VENUE_NAMES[venue] for venue in record.venues]
        self.resources = [RESOURCE_NAMES[resource] for resource in record.resources]
        self.venue_of = {rules[venue]["mechanism"]: venue for venue in VENUE_NAMES}
        self.read_deal(record)
        boards = list(rules["boards"].values())
        self.seats = [
            Seat(boards[record.players[number].board], place)
            for number, place in enumerate(rules["places"][str(players)])
        ]
        for number, seat in enumerate(self.seats):
            for step, side in enumerate((None, "left", "opposite", None)):
                resource = self.resources[(seat.place + step) % 4]
                seat.stock[resource] = self.start(seat.board, resource, side)
            self.note_draws(number)

    def start(self, board, resource, side):
        own = board.get("start_resources", {})
        common = self.rules["start_resources"]
        amounts = [
            amount
            for table in (own, common)
            for amount in (table.get(f"if_{side}", {}).get(resource), table.get(side))
            if amount is not None
        ]
        return (amounts[0] if side else 0) + own.get(resource, common.get(resource, 0))

    def section(self, mechanism):
        return self.rules.get(self.venue_of.get(mechanism))

    def read_deal(self, record):
        if rules := self.section("majorities"):
            self.tokens = dict(zip(rules["regions"], record.region_tokens, strict=False))
        if rules := self.section("vintages"):
            self.tiles = [
                {name for n, name in enumerate(rules["spaces"]) if mask >> n & 1}
                for mask in record.vintages
            ]
        if rules := self.section("wine_line"):
            tiles = wine_tiles(rules)
            self.wines = {
                name: tiles[record.wine_tiles[n]] for n, name in enumerate(rules["spaces"])
            }
        if rules := self.section("gondolas"):
            grid = {int(n): complex(s["row"], s["column"]) for n, s in rules["spaces"].items()}
            neighbours = [
                (a, b) for a in grid for b in grid if a < b and abs(grid[a] - grid[b]) == 1
            ]
            canals = sorted(map(sorted, rules.get("canals", neighbours)))
            self.canals = [tuple(map(str, canal)) for canal in canals]
            self.afloat = {canal for n, canal in enumerate(self.canals) if record.gondolas >> n & 1}

    def note_draws(self, number):
        seat = self.seats[number]
        cards = Counter(open_orders(self.state, number))
        assert cards >= seat.orders
        assert cards.total() == seat.stock["orders"]
        seat.orders = cards

    def facing(self, seat):
        quadrant = (seat.place - self.turn) % 4
        return self.venues[quadrant], self.resources[quadrant]

    def free_canals(self, seat):
        if len(self.afloat) == self.section("gondolas")["gondolas"]:
            return set()
        own = self.cheeses(seat, self.venue_of["gondolas"]).keys()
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
            return {f"gondola {'-'.join(canal)}" for canal in self.free_canals(seat)}
        if seat.tile:
            return {"wine left", "wine right"}
        if seat.must_take:
            return {f"take {name}" for name in RESOURCE_NAMES}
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
        for name in set(STRUCTURE_NAMES) - seat.used:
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
        seat = self.seats[number]
        verb, *words = action.split()
        seat.this_turn.add(verb)
        if verb == "gather":
            plot = self.rules["gather"][words[0]]
            _, resource = self.facing(seat)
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
        elif verb == "wine":
            at = 0 if words == ["left"] else len(seat.line)
            seat.line.insert(at, seat.tile)
            left, right = seat.line[:2] if at == 0 else seat.line[-2:]
            seat.tile = None
            seat.must_take = left[-1] == right[0] == "x"
        elif verb == "take":
            seat.must_take = False
            self.gain(seat, words[0], self.section("wine_line")["match_resources"])
        elif verb != "end":
            self.place(seat, *words)
        if seat.gondolas and not self.free_canals(seat):
            seat.gondolas = 0
        self.note_draws(number)
        if all("end" in each.this_turn for each in self.seats):
            self.rotate()

    def place(self, seat, venue, name):
        rules = self.rules
        space = self.rules[venue]["spaces"][name]
        dock = seat.board["dock"]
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
        if rules[venue]["mechanism"] == "gondolas":
            seat.gondolas = rules[venue]["launches"][space["age"]]
        elif rules[venue]["mechanism"] == "wine_line" and seat.line:
            seat.tile = self.wines[name]
        elif rules[venue]["mechanism"] == "wine_line":
            seat.line = [self.wines[name]]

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

    def vintages(self, rules, own, seat):
        return sum(climb(rules["vintage_points"], len(each & own.keys())) for each in self.tiles)

    def wine_line(self, rules, own, seat):
        matches = sum(left[-1] == right[0] != "x" for left, right in pairwise(seat.line))
        return sum(bottles for _, bottles, _ in seat.line) + matches * rules["match_bottles"]

    def gondolas(self, rules, own, seat):
        touching = [sum(name in canal for canal in self.afloat) for name in own]
        listed = sum(rules["gondola_points"][n] for n in touching if "gondola_points" in rules)
        return listed + sum(touching) * rules.get("touch_points", 0)

    def majorities(self, rules, own, seat):
        tie = rules["players"][str(self.players)]["tie"]
        venue = self.venue_of["majorities"]
        points = 0
        for region, token in self.tokens.items():
            mine, *everyone = (
                sum(region in space["regions"] for space in self.cheeses(each, venue).values())
                for each in (seat, *self.seats)
            )
            if mine == max(everyone) > 0:
                points += token if everyone.count(mine) == 1 else tie
        return points

    def flags(self, rules, own, seat):
        flags = sum(space.get("flags", rules["flags"][space["age"]]) for space in own.values())
        return flags * len({space["region"] for space in own.values()})

    def lines(self, rules, own, seat):
        counts = Counter(
            (axis, space[axis]) for space in own.values() for axis in ("row", "column")
        )
        return sum(climb(rules["line_points"], count) for count in counts.values())

    def columns(self, rules, own, seat):
        placed = [(space.get("row", space["age"]), space["columns"]) for space in own.values()]
        cells = {(row, column) for row, columns in placed for column in columns}
        sizes = Counter(column for _, column in cells)
        rows = Counter(row for row, _ in placed)
        for_rows = sum(
            rules["row_points"][row] for row, n in rows.items() if n >= rules["row_size"]
        )
        return for_rows + sum(climb(rules["column_points"], size) for size in sizes.values())

    def score(self, number):
        """Between turns."""
        rules = self.rules
        seat = self.seats[number]
        own = {venue: self.cheeses(seat, venue) for venue in VENUE_NAMES}
        parts = {
            venue: getattr(self, rules[venue]["mechanism"])(rules[venue], cheeses, seat)
            + sum(rules[venue].get("points", {}).get(each["age"], 0) for each in cheeses.values())
            for venue, cheeses in own.items()
        }
        icons = Counter(space["icon"] for spaces in own.values() for space in spaces.values())
        built = seat.used & seat.board.keys()
        headquarters = seat.board["headquarters"]
        counted = seat.spent[headquarters["resource"]] if "headquarters" in built else 0
        return parts | {
            "orders": climb(rules["order_points"], seat.spent["orders"]),
            "fruit": rules["fruit_points"] * icons["fruit"] * icons["jam"],
            "structures": rules["structure_points"] * len(built) + headquarters["points"] * counted,
            "leftovers": seat.stock.total() // rules["leftovers_per_point"],
        }
