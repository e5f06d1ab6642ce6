"""The page that steps through one game."""

from pathlib import Path

from experiments.report.narration import final_scores, tell
from experiments.report.pages import render_page
from experiments.results.replay import Replay
from meeple_sim import MeepleError, State
from meeple_sim.engine.canvas import SEAT_COLOURS
from meeple_sim.files import write_atomically

_GENERATOR = "meeple-sim replay"
_HEAD_BYTES = 200


def write_page(replay: Replay, path: Path) -> None:
    """It replaces an earlier replay page, but no other file."""
    if path.exists():
        with path.open("rb") as file:
            if _GENERATOR.encode() not in file.read(_HEAD_BYTES):
                raise MeepleError(f"{path} exists and is not a replay page; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, render(replay).encode())


def render(replay: Replay) -> str:
    game, positions = replay.start.game, list(replay.positions())
    lines: dict[str, int] = {}  # each is kept once, since frames differ little
    frames = [
        [lines.setdefault(line, len(lines)) for line in _view(state).splitlines()]
        for state in positions
    ]
    moves = [
        f"Seat {seat}: {tell(state, seat, action)}"
        for state, (seat, action) in zip(positions, replay.moves, strict=False)
    ]
    data = {
        "drawn": game.definition.draw is not None,
        "lines": list(lines),
        "frames": frames,
        "moves": moves,
        "scores": [state.scores().tolist() for state in positions],
    }
    results = final_scores(replay.end, replay.agents)
    return render_page(
        "replay.html",
        game=game,
        replay=replay,
        data=data,
        results=results,
        colours=SEAT_COLOURS,
        generator=_GENERATOR,
    )


def _view(state: State) -> str:
    return state.to_svg() if state.game.definition.draw else str(state)
