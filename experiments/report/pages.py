"""HTML from templates, in which everything that is filled in stays text."""

import base64
from collections.abc import Sequence
from typing import Any

import jinja2

import meeple_sim
from experiments.report import wording
from experiments.report.contents import Contents, Picture, Section
from experiments.report.plots import Plot


def render_page(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(version=meeple_sim.__version__, **values)


def board(game: meeple_sim.Game, seed: int, caption: str) -> list[Picture]:
    """The first deal as it starts; or nothing, if the game does not draw."""
    return (
        [Picture(game.new_state(seed).to_svg(), caption)] if game.definition.pictures.draw else []
    )


def report_page(
    game: meeple_sim.Game, seed: int, contents: Contents, more: Sequence[Section] = ()
) -> str:
    boards = contents.boards
    sections = [*contents.shown_sections(), *more]
    if boards is None:
        boards = board(game, seed, "One deal, before the first move, with every secret shown.")
    if boards:
        sections.append(Section("The game as it was played", pictures=boards))
    shown = {"contents": contents, "sections": sections, "source": _source, "wording": wording}
    return render_page("report.html", game=game, seed=seed, **shown)


def _source(image: Plot | Picture) -> str:
    """As an image, a picture cannot run a script, whoever drew it."""
    from experiments.report.figures import draw, to_svg

    svg = image.svg.encode() if isinstance(image, Picture) else to_svg(draw(image))
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
