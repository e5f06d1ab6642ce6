"""The page that steps through one game."""

from pathlib import Path

from experiments.report.narration import Narrator, final_scores
from experiments.report.pages import render_page
from meeple_sim import MeepleError, State
from meeple_sim.engine.canvas import SEAT_COLOURS
from meeple_sim.files import write_atomically

_GENERATOR = "meeple-sim replay"
_HEAD_BYTES = 200


def write_replay_page(page: str, path: Path) -> None:
    """It replaces an earlier replay page, but no other file."""
    if path.exists():
        with path.open("rb") as file:
            if _GENERATOR.encode() not in file.read(_HEAD_BYTES):
                raise MeepleError(f"{path} exists and is not a replay page; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, page.encode())


def replay_page(
    number: int,
    agents: list[str],
    told: list[str],
    positions: list[State],
    chances: list[list[float]],
) -> str:
    """`told` has a line for each move. `chances` are each seat's to win, in each position."""
    game = positions[0].game
    narrator = Narrator(game)
    lines: dict[str, int] = {}  # each is kept once, since frames differ little
    frames = [
        [lines.setdefault(line, len(lines)) for line in _view(state).splitlines()]
        for state in positions
    ]
    rounds: dict[str, int] = {}
    for step, state in enumerate(positions[:-1]):
        rounds.setdefault(narrator.round_name(state, step), step)
    data = {
        "drawn": game.definition.pictures.draw is not None,
        "lines": list(lines),
        "frames": frames,
        "moves": told,
        "rounds": list(rounds.items()),
        "chances": chances,
        "scores": [state.scores().tolist() for state in positions],
    }
    results = final_scores(positions[-1], agents)
    shown = {"number": number, "agents": agents, "results": results, "colours": SEAT_COLOURS}
    return render_page("replay.html", game=game, data=data, generator=_GENERATOR, **shown)


def _view(state: State) -> str:
    return state.to_svg() if state.game.definition.pictures.draw else str(state)
