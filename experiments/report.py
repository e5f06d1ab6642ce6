"""report.html: one self-contained page."""

import jinja2

import meeple_sim
from experiments import findings, plots
from experiments.study import Study


def render(study: Study) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("balance.html").render(
        study=study, game=study.game, findings=findings, plots=plots, version=meeple_sim.__version__
    )
