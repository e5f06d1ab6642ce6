"""HTML from templates, in which everything that is filled in stays text."""

from collections.abc import Sequence
from typing import Any

import jinja2

import meeple_sim
from experiments.report.contents import Contents, Section
from experiments.report.wording import provisos


def render_page(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(version=meeple_sim.__version__, **values)


def report_page(
    game: meeple_sim.Game, seed: int, contents: Contents, more: Sequence[Section] = ()
) -> str:
    from experiments.report.figures import data_uri  # Matplotlib is slow to import

    shown = {"contents": contents, "provisos": provisos(game), "more": more}
    return render_page("report.html", game=game, seed=seed, source=data_uri, **shown)
