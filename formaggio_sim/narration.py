"""Formaggio in words, for people who play or watch it."""

from typing import Any

from formaggio_sim import drawing, text
from formaggio_sim.obstacles import obstacles
from formaggio_sim.records import (
    AGE_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    PARLOURS,
    QUADRANTS,
    RESOURCE_NAMES,
    TYPE_NAMES,
    VENUE_NAMES,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_venue
from formaggio_sim.schema import Board, Config
from formaggio_sim.sections import ANY, NOTHING
from formaggio_sim.turn import owes_follow_up
from formaggio_sim.venues.view import View
from meeple_sim.kit import Canvas, Guide, Move, Offer, count_bits, counted, joined, listing

_LAST_CHEESE = "This is your last cheese, so the game ends with this turn."


class FormaggioGuide(Guide[Config, Rules, State]):
    tie_break = "cheeses placed"

    def summary(self) -> list[str]:
        config = self.config
        rules = self.rules
        ageing = listing(f"{age} {n}" for age, n in zip(AGE_NAMES, rules.ageing, strict=True))
        views = text.venue_views(config, rules, State(), [])
        platinum = f" A platinum cheese counts as {config.platinum_fills}."
        built = f" Each that you build scores {rules.structure_points}."
        return [
            "Have the most points after the turn in which someone places the last of their "
            f"{counted(rules.cheese_tokens, 'cheese')}, or after {counted(rules.max_turns, 'turn')}"
            ". On equal points, more cheeses placed wins. Everyone plays at once, each in the "
            "quadrant in front of them, and then the board turns.",
            "Once a turn, you may make a cheese on a free space with the worker of its type. An "
            f"older cheese keeps the worker for more turns: {ageing}. A space with fruit or jam "
            f"costs {rules.icon_cost} fruit.",
            "Once a turn, you may send any worker to gather the quadrant's resource. A larger haul "
            "keeps the worker away for longer, and blocks that space meanwhile.",
            "Livestock pays for your milking parlours. Each places one extra cheese of its kind, "
            "once in the game, in the venue in front of you. Structures pay for a barn (a resource "
            "for a worker, once a turn), a dock (one for each cheese at its venue), a greenhouse "
            "(one more, once a turn) and a headquarters (points for what you have used in the "
            f"whole game).{built * bool(rules.structure_points)}",
            "A new cheese completes one of your orders of its type and age."
            f"{platinum * (config.platinum_fills != NOTHING)} Completed orders score, from one up, "
            f"{config.order_points}. Cheeses on fruit times cheeses on jam score "
            f"{rules.fruit_points} each, and every {rules.leftovers_per_point} unspent resources "
            "and open orders score 1.",
            *(f"{VENUE_NAMES[view.venue].title()}. {text.scoring(view)}" for view in views),
        ]

    def round_name(self, number: int) -> str:
        return f"Turn {number + 1}"

    def track(self, state: State) -> list[str]:
        """The end is not known, so it runs one lap of the board ahead."""
        ahead = QUADRANTS if state.moving else 0
        return [str(turn + 1) for turn in range(min(state.turn + ahead, self.rules.max_turns))]

    def prompt(self, state: State, seat: int) -> str:
        player = state.players[seat]
        turn = player.this_turn
        if owes_follow_up(turn):
            return self._facing(state, seat).prompt(turn)
        if turn.must_put:
            return "Place the parlour's cheese."
        left = ["make a cheese"] * (not turn.made) + ["gather"] * (not turn.gathered)
        if min(player.back_on) > state.turn:
            return "All your workers are away. End the turn when you are done."
        return f"You may {joined(*left)}. " * bool(left) + "End the turn when you are done."

    def warning(self, state: State, seat: int) -> str:
        """A turn places one cheese, and one more for each parlour."""
        players = text.known_players(self.rules, state, seat)
        if state.turn + 1 == self.rules.max_turns or not players[seat].tokens:
            return "This is the last turn."
        close = [
            f"{self.names[each]} ({player.tokens} left)"
            for each, player in enumerate(players)
            if player.tokens <= 1 + PARLOURS - count_bits(player.milked)
        ]
        return f"This turn may be the last: {joined(*close)} could run out of cheese." * bool(close)

    def obstacles(self, state: State, seat: int) -> dict[str, str]:
        return obstacles(self.config, self.rules, state, seat)

    def offer(self, move: Move[State]) -> Offer:
        verb, *named = move.name.split()
        if verb == "end":
            return Offer("End the turn")
        gains = self._gains(move)
        tokens = move.before.players[move.seat].tokens
        caution = _LAST_CHEESE * (tokens == 1 and verb in ("make", "milk"))
        match verb:
            case "make" | "put":
                title = f"{verb.title()} {self._cheese(*named)}"
            case "gather":
                title = f"Gather {joined(*gains) or 'nothing'} with the {named[1]} worker"
            case "barn":
                title = f"Work the barn with the {named[0]} worker"
            case "milk":
                title = f"Use a parlour for {joined(*self._spent(move)) or 'nothing'}"
                gains = [self._parlour(move, named[0])]
                caution = f"This parlour works only once. {caution}".strip()
            case "build":
                title = f"Build the {named[0]}"
                gains = [self._structure(move, named[0])]
            case "wine":
                title = f"Add the tile on the {named[0]}"
            case "gondola":
                title = "Launch a gondola"
            case _:
                title = move.name.capitalize()
        if verb != "gondola":
            gains.append(self._outcome(move))
        badge = f"{move.points:+}" if move.points and verb in ("make", "put", "wine") else ""
        points = counted(abs(move.points), "point")
        cost = joined(*self._spent(move), *self._away(move), f"{points} now" * (move.points < 0))
        gain = joined(*gains, f"{points} now" * (move.points > 0))
        return Offer(title, cost, gain, badge, caution=caution)

    def tell(self, move: Move[State], openly: bool) -> str:
        return f"{self.names[move.seat]} {self._deed(move)}."

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state, seat)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return drawing.panels(self.config, self.rules, state, seat, openly, self.names)

    def _facing(self, state: State, seat: int) -> View[Any]:
        players = text.known_players(self.rules, state, seat)
        views = text.venue_views(self.config, self.rules, state, players)
        return views[facing_venue(self.rules, state, seat)]

    def _outcome(self, move: Move[State]) -> str:
        turn = move.after.players[move.seat].this_turn
        return self._facing(move.after, move.seat).outcome(turn) if owes_follow_up(turn) else ""

    def _deed(self, move: Move[State]) -> str:
        verb, *named = move.name.split()
        gain = joined(*self._gains(move))
        price = joined(*self._spent(move))
        scored = f", scoring {counted(move.points, 'point')}" * (move.points > 0)
        match verb:
            case "end":
                return "ended the turn"
            case "gather":
                return f"gathered {gain or 'nothing'} with the {named[1]} worker"
            case "barn":
                return f"worked the barn, and got {gain or 'nothing'}"
            case "milk":
                return f"used a parlour for {price or 'nothing'}"
            case "build":
                return f"built the {named[0]} for {price or 'nothing'}{scored}"
            case "make" | "put":
                made = f"{'made' if verb == 'make' else 'put'} {self._cheese(*named)}"
                terms = f" for {price}" * bool(price) + f", and got {gain}" * bool(gain)
                return f"{made} in {named[0].title()}{terms}{scored}"
            case "wine":
                wild = f", and earned {won}" if (won := self._outcome(move)) else ""
                return f"added the wine tile on the {named[0]}{wild}{scored}"
            case "gondola":
                return f"launched a gondola{scored}"
        return f"took {gain or 'nothing'}"

    def _cheese(self, venue: str, name: str) -> str:
        space = self.config.spaces[venue][name]
        icon = "" if space.icon == NOTHING else f" with {space.icon}"
        return f"a {space.type} {space.age} cheese{icon}"

    def _board(self, move: Move[State]) -> Board:
        return list(self.config.boards.values())[move.before.players[move.seat].board]

    def _structure(self, move: Move[State], name: str) -> str:
        board = self._board(move)
        barn = board.barn
        dock = board.dock
        greenhouse = board.greenhouse
        office = board.headquarters
        used = office.resource.removesuffix("s")
        return {
            "barn": f"{_amount(barn.resource, barn.gain)} for a worker, once a turn",
            "dock": f"{_amount(dock.resource, dock.gain)} for each cheese at {dock.venue.title()}",
            "greenhouse": f"{greenhouse.gain} more with any {greenhouse.resource}, once a turn",
            "headquarters": f"{counted(office.points, 'point')} for each {used} used",
        }[name]

    def _parlour(self, move: Move[State], name: str) -> str:
        _, parlour = list(self._board(move).parlours)[PARLOUR_NAMES.index(name)]
        kind = [word for word in (parlour.type, parlour.age) if word != ANY]
        return " ".join(["an extra", *kind, "cheese"])

    def _gains(self, move: Move[State]) -> list[str]:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        gains = (
            (kind, new.stock[kind] + new.spent[kind] - old.stock[kind] - old.spent[kind])
            for kind in range(len(RESOURCE_NAMES))
        )
        completed = "a completed order" * (new.spent[ORDERS] > old.spent[ORDERS])
        return [
            completed,
            *(_amount(RESOURCE_NAMES[kind], count) for kind, count in gains if count),
        ]

    def _spent(self, move: Move[State]) -> list[str]:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        spent = (after - before for before, after in zip(old.spent, new.spent, strict=True))
        return [
            _amount(RESOURCE_NAMES[kind], n) for kind, n in enumerate(spent) if n and kind != ORDERS
        ]

    def _away(self, move: Move[State]) -> list[str]:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        return [
            f"the {worker} worker for {counted(back - move.before.turn, 'turn')}"
            for worker, was, back in zip(TYPE_NAMES, old.back_on, new.back_on, strict=True)
            if back != was
        ]


def _amount(name: str, count: int) -> str:
    return f"{count} {name.removesuffix('s') if count == 1 else name}"
