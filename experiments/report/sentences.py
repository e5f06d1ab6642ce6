"""A page's sentences, which stand whole in a template beside the code that fills them in."""

import functools

import jinja2

from experiments.report import wording

TEMPLATE = "sentences.jinja"


class Sentences:
    """The macros of a package's ``sentences.jinja``. Their figures are written by `wording`."""

    def __init__(self, package: str, **names: object) -> None:
        """`names` are further globals of the template."""
        self._package = package
        self._names = names

    def __call__(self, macro: str, *values: object, **named: object) -> str:
        """Its text as one paragraph, however the template's lines were wrapped."""
        text: str = getattr(self._macros, macro)(*values, **named)
        return " ".join(filter(None, map(str.strip, text.split("\n"))))

    @functools.cached_property
    def _macros(self) -> object:
        # This is plain text, for terminals too. The page's own template escapes it.
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(self._package, "."), undefined=jinja2.StrictUndefined
        )
        return environment.get_template(TEMPLATE).make_module({"wording": wording, **self._names})
