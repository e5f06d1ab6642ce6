"""The page that steps through one game."""

from pathlib import Path
from typing import Any

from experiments.report.narration import Narrator, final_scores
from experiments.report.pages import render_page
from meeple_sim import MeepleError, State
from meeple_sim.engine.canvas import SEAT_COLOURS, Canvas
from meeple_sim.engine.guide import PlayerNames
from meeple_sim.engine.sheets import columns_of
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
    write_atomically(path, page.encode(errors="backslashreplace"))


def picture_of(title: str, canvas: Canvas, column: int) -> dict[str, Any]:
    """A panel, as a page lays it out."""
    return {
        "title": title,
        "svg": canvas.to_svg(title),
        "width": canvas.width,
        "height": canvas.height,
        "zoom": canvas.zoom,
        "column": column,
    }


def replay_page(
    number: int,
    agents: list[str],
    told: list[str],
    positions: list[State],
    chances: list[list[float]],
    names: PlayerNames,
) -> str:
    """`told` has a line for each move. `chances` are each seat's to win, in each position."""
    game = positions[0].game
    narrator = Narrator(game, names)
    # Frames differ little, so each line of a picture, and each picture, is kept once.
    lines: dict[str, int] = {}
    svgs: dict[str, int] = {}
    pictures: list[dict[str, Any]] = []
    frames: list[list[int]] = []
    for state in positions:
        frames.append([])
        panels = narrator.panels(state, 0, openly=True)
        for (title, canvas), column in zip(panels.items(), columns_of(panels), strict=True):
            picture = picture_of(title, canvas, column)
            if (svg := picture.pop("svg")) not in svgs:
                svgs[svg] = len(pictures)
                kept = [lines.setdefault(line, len(lines)) for line in svg.splitlines()]
                pictures.append(picture | {"lines": kept})
            frames[-1].append(svgs[svg])
    rounds: dict[str, int] = {}
    for step, state in enumerate(positions[:-1]):
        rounds.setdefault(narrator.round_name(state, step), step)
    data = {
        "names": [names[seat] for seat in range(game.players)],
        "lines": list(lines),
        "pictures": pictures,
        "frames": frames,
        "texts": [] if pictures else list(map(str, positions)),
        "moves": told,
        "rounds": list(rounds.items()),
        "chances": chances,
        "scores": [state.scores().tolist() for state in positions],
    }
    results = final_scores(positions[-1], agents, names)
    shown = {"number": number, "agents": agents, "results": results, "colours": SEAT_COLOURS}
    return render_page("replay.html", game=game, data=data, generator=_GENERATOR, **shown)
