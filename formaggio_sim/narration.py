"""Formaggio in words, for people who play or watch it."""

from formaggio_sim import drawing, text
from formaggio_sim.records import (
    AGE_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    RESOURCE_NAMES,
    TYPE_NAMES,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_venue
from formaggio_sim.schema import Board, Config
from formaggio_sim.sections import ANY, NOTHING
from formaggio_sim.turn import owes_follow_up
from meeple_sim.kit import Canvas, Guide, Move, Offer, counted, joined, listing


class FormaggioGuide(Guide[Config, Rules, State]):
    def summary(self) -> list[str]:
        rules = self.rules
        ageing = listing(f"{age} {n}" for age, n in zip(AGE_NAMES, rules.ageing, strict=True))
        return [
            "Have the most points when someone has placed all "
            f"{counted(rules.cheese_tokens, 'cheese')}, or after {rules.max_turns} turns. Everyone "
            "plays at once, each in the quadrant in front of them, and then the board turns.",
            "Once a turn, make a cheese on a free space with the worker of its type. An older "
            f"cheese keeps the worker for more turns: {ageing}. A space with fruit or jam costs "
            f"{rules.icon_cost} fruit. Each venue scores in its own way, as written under it. On "
            "wine tiles, r is red, w white and x wild.",
            "Once a turn, send a worker to gather the quadrant's resource. A larger haul keeps the "
            "worker away for longer.",
            "Livestock pays for your milking parlours, each of which places one extra cheese. "
            "Structures pay for a barn (a resource for a worker), a dock (one for each cheese at "
            "its venue), a greenhouse (one more, once a turn) and a headquarters (points for what "
            "you have spent).",
            "A new cheese completes an order of its type and age. Completed orders score "
            f"{self.config.order_points}. Cheeses on fruit times cheeses on jam score "
            f"{rules.fruit_points} each, and every {rules.leftovers_per_point} leftovers score 1.",
        ]

    def round_name(self, number: int) -> str:
        return f"Turn {number + 1}"

    def prompt(self, state: State, seat: int) -> str:
        rules = self.rules
        turn = state.players[seat].this_turn
        if turn.gondolas_due:
            return f"Launch {counted(turn.gondolas_due, 'gondola')}, beside any cheese of yours."
        if owes_follow_up(turn):
            views = text.venue_views(
                self.config, rules, state, text.known_players(rules, state, seat)
            )
            return f"You {views[facing_venue(rules, state, seat)].owed(turn)}."
        if turn.must_put:
            return "Place the parlour's cheese."
        left = ["make a cheese"] * (not turn.made) + ["gather"] * (not turn.gathered)
        if left and min(state.players[seat].back_on) <= state.turn:
            return f"You may {joined(*left)}. End the turn when you are done."
        return "End the turn when you are done."

    def offer(self, move: Move[State]) -> Offer:
        verb, *named = move.name.split()
        if verb == "end":
            return Offer("End the turn")
        titles = {
            "gather": f"Gather {self._gains(move)} with the {named[-1]} worker",
            "barn": f"Work the barn with the {named[0]} worker",
            "milk": f"Use parlour {named[0]}",
            "build": f"Build the {named[0]}",
            "wine": f"Add the tile on the {named[0]}",
            "gondola": f"Launch a gondola at {named[0]}",
        }
        title = titles.get(verb, move.name.capitalize())
        gain = self._gains(move)
        badge = ""
        if verb in ("make", "put"):
            title = f"{verb.title()} {self._cheese(*named)} on {named[1]}"
        elif verb == "milk":
            gain = self._parlour(move, named[0])
        elif verb == "build":
            gain = self._structure(move, named[0])
        elif verb == "gather":
            gain = ""
        if verb in ("make", "put", "gondola") and move.points:
            badge = f"{move.points:+}"
        if move.points > 0 and verb != "gather":
            gain = joined(gain, f"{counted(move.points, 'point')} now")
        return Offer(title, joined(*self._spent(move), *self._away(move)), gain, badge)

    def tell(self, move: Move[State], openly: bool) -> str:
        return f"Seat {move.seat} {self._deed(move)}."

    def brief(self, state: State, seat: int) -> str:
        return text.brief(self.config, self.rules, state, seat)

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        return drawing.panels(self.config, self.rules, state, seat, None if openly else seat)

    def _deed(self, move: Move[State]) -> str:
        verb, *named = move.name.split()
        gain = self._gains(move)
        price = joined(*self._spent(move)) or "nothing"
        match verb:
            case "end":
                return "ends the turn"
            case "gather":
                return f"gathers {gain or 'nothing'} with the {named[1]} worker"
            case "barn":
                return f"works the barn, and gets {gain or 'nothing'}"
            case "milk":
                return f"uses parlour {named[0]} for {price}"
            case "build":
                return f"builds the {named[0]} for {price}"
            case "make" | "put":
                where = f"{named[0].title()} {named[1]}"
                return f"{verb}s {self._cheese(*named)} at {where}" + f", and gets {gain}" * bool(
                    gain
                )
            case "wine":
                return f"adds the wine tile on the {named[0]}"
            case "gondola":
                return f"launches a gondola at {named[0]}"
        return f"{verb}s {gain or ' '.join(named)}"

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

    def _gains(self, move: Move[State]) -> str:
        old, new = move.before.players[move.seat], move.after.players[move.seat]
        gains = (
            (kind, new.stock[kind] + new.spent[kind] - old.stock[kind] - old.spent[kind])
            for kind in range(len(RESOURCE_NAMES))
        )
        completed = "a completed order" * (new.spent[ORDERS] > old.spent[ORDERS])
        return joined(
            completed, *(_amount(RESOURCE_NAMES[kind], count) for kind, count in gains if count)
        )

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
