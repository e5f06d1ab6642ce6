"""The command that pictures a rules file."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from experiments.cli.options import File, Seed, with_flags
from experiments.options import GameOptions

if TYPE_CHECKING:
    from meeple_sim import State

_MARK = "Drawn by meeple-sim"  # at the head of a file, so that only our own is ever replaced
_HEAD_BYTES = 200
_PIXELS_PER_UNIT = 2


@with_flags
def draw(
    flags: GameOptions,
    out: Annotated[Path | None, File(help="A .svg or a .png; by default, GAME.svg.")] = None,
    seed: Seed = 0,
) -> None:
    """Picture the table as a rules file sets it up, without playing."""
    from meeple_sim import load_game
    from meeple_sim.errors import printable, require
    from meeple_sim.files import user_path, write_atomically

    formats = {".svg": _svg, ".png": _png}
    require(not out or out.suffix.lower() in formats, f"--out must end in .svg or .png, not {out}")
    game = load_game(str(flags.game), flags.players, flags.rules, flags.overrides)
    require(bool(game.definition.pictures.draw), f"{game.title} has no picture")
    path = user_path(out or f"{game.name}.svg")
    require(
        not path.exists() or _is_ours(path),
        f"{path} exists and is not a picture that this command drew; choose another --out",
    )
    content = formats[path.suffix.lower()](game.new_state(seed))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
    print(printable(f"Picture: {path}"))


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK.encode() in file.read(_HEAD_BYTES)


def _svg(state: "State") -> bytes:
    return f"<!-- {_MARK} -->\n{state.to_svg()}\n".encode()


def _png(state: "State") -> bytes:
    from PIL.PngImagePlugin import PngInfo

    from meeple_sim.engine.raster import rasterise

    canvas = state.position.draw(None)
    notes = PngInfo()
    stream = io.BytesIO()
    notes.add_text("Comment", _MARK)
    size = (round(_PIXELS_PER_UNIT * side) for side in (canvas.width, canvas.height))
    rasterise(canvas, *size).save(stream, "PNG", pnginfo=notes)
    return stream.getvalue()
