"""HTML from templates, in which everything that is filled in stays text."""

from typing import Any

import jinja2

import meeple_sim


def render_page(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(version=meeple_sim.__version__, **values)
