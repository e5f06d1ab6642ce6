"""Moves and results in words: the game's own where it has a guide, and otherwise plain ones."""

from typing import Any

from meeple_sim import Game, State
from meeple_sim.engine import NO_ROUNDS
from meeple_sim.engine.canvas import Canvas
from meeple_sim.engine.guide import Guide, Move, Offer, PlayerNames, counted, joined

BY_SEAT = PlayerNames()


class Narrator:
    def __init__(self, game: Game, names: PlayerNames = BY_SEAT) -> None:
        self._game = game
        definition = game.definition
        self.guide: Guide[Any, Any, Any] = (definition.pictures.guide or Guide)(
            game.config, game.rules_record
        )
        self.guide.names = self.names = names
        declared = self.guide.secret_parts
        by_default = game.score_part_names if definition.hidden_information else ()
        self.secret_parts = by_default if declared is None else declared

    def tell(self, before: State, seat: int, action: int, after: State, openly: bool) -> str:
        """A move's line in the log. Unless `openly`, it is what the other seats saw."""
        if told := self.guide.tell(self._move(before, seat, action, after), openly):
            return told
        concealed = {} if openly else self._game.layout.concealed
        name = concealed.get(self._game.action_name(action)) or _in_context(before, seat, action)
        return f"{self.names[seat]}: {name}"

    def offer(self, state: State, seat: int, action: int) -> Offer:
        """A legal move, tried on a sample of the secrets so that it can betray none."""
        before = state.determinize(seat)
        after = before.copy()
        after.apply(action, seat)
        offer = self.guide.offer(self._move(before, seat, action, after))
        return offer or Offer(_in_context(before, seat, action))

    def round_name(self, state: State, step: int) -> str:
        """Of the position after `step` moves. Without rounds, one is a move for each player."""
        number = state.position.call("round")
        return self.guide.round_name(step // self._game.players if number == NO_ROUNDS else number)

    def reckoning(self, state: State) -> list[str]:
        """What the parts of the final scores do not show: the game's own remarks, and any tie."""
        lines = list(self.guide.reckoning(state.record))
        scores = state.scores().tolist()
        for score in sorted(set(scores), reverse=True):
            level = [seat for seat, each in enumerate(scores) if each == score]
            if len(level) > 1:
                lines.append(self._tie(state, level, score))
        return lines

    def panels(self, state: State, seat: int, openly: bool) -> dict[str, Canvas]:
        """The guide's, or else the game's one picture, or else none."""
        panels = self.guide.panels(state.record, seat, openly)
        if not panels and self._game.definition.pictures.draw:
            return {"Board": state.position.draw(None if openly else seat)}
        return panels

    def _tie(self, state: State, seats: list[int], score: int) -> str:
        tie = f"{joined(*(self.names[seat] for seat in seats))} tied on {counted(score, 'point')}"
        if (tie_break := self._game.definition.tie_break) is None:
            return f"{tie}, and the game has no tie-break."
        rules = self._game.rules_record
        counts = (
            f"{self.names[seat]} had {tie_break(rules, state.record, seat):,}" for seat in seats
        )
        what = f"most {self.guide.tie_break}" if self.guide.tie_break else "the game's own"
        return f"{tie}. The tie-break is {what}: {joined(*counts)}."

    def _move(self, before: State, seat: int, action: int, after: State) -> Move[Any]:
        old, new = before.score_parts(), after.score_parts()
        public = (part for part in new if part not in self.secret_parts)
        points = sum(int(new[part][seat] - old[part][seat]) for part in public)
        name = self._game.action_name(action)
        return Move(seat, action, name, before.record, after.record, points)


def _in_context(state: State, seat: int, action: int) -> str:
    """An action's name, with anything that its label adds."""
    name: str = state.game.action_name(action)
    label = state.action_label(action, seat)
    if name.startswith(label):
        return name
    return label if label.startswith(name) else f"{name} ({label})"


def terms(offer: Offer) -> str:
    """Its cost and gain, in one phrase."""
    parts = {"costs": offer.cost, "gives": offer.gain}
    return "; ".join(f"{verb} {what}" for verb, what in parts.items() if what)


def final_scores(state: State, agents: list[str], names: PlayerNames = BY_SEAT) -> list[str]:
    """A line for each seat, the winner first, and then the reckoning."""
    scores = state.scores()
    ranks = state.ranks()
    parts = state.score_parts()
    lines = []
    for seat in sorted(range(state.game.players), key=lambda seat: ranks[seat]):
        made_of = ", ".join(
            f"{part.replace('_', ' ')} {values[seat]}" for part, values in parts.items()
        )
        lines.append(f"{ranks[seat]}. {names[seat]} ({agents[seat]}): {scores[seat]} = {made_of}")
    return lines + (Narrator(state.game, names).reckoning(state) if state.is_terminal else [])
