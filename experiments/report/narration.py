"""Moves and results in words."""

from meeple_sim import State


def tell(state: State, seat: int, action: int) -> str:
    """A move that is about to be played, with any context that its name lacks."""
    name: str = state.game.action_name(action)
    label = state.action_label(action, seat)
    if name.startswith(label):
        return name
    return label if label.startswith(name) else f"{name} ({label})"


def tell_rivals(state: State, seat: int, action: int) -> str:
    """The same move as the other seats see it."""
    return state.game.layout.concealed.get(state.game.action_name(action)) or tell(
        state, seat, action
    )


def final_scores(state: State, names: list[str]) -> list[str]:
    """A line for each seat, the winner first."""
    scores, ranks, parts = state.scores(), state.ranks(), state.score_parts()
    lines = []
    for seat in sorted(range(state.game.players), key=lambda seat: ranks[seat]):
        made_of = ", ".join(f"{part} {values[seat]}" for part, values in parts.items())
        lines.append(f"{ranks[seat]}. seat {seat} ({names[seat]}): {scores[seat]} = {made_of}")
    return lines
