"""Sphinx's settings. `make docs` builds the manual into build/docs."""

from importlib import metadata
from typing import Any

project = "meeple-sim"
release = metadata.version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False

myst_heading_anchors = 4  # so that a link to a heading is the same here as on a code host
napoleon_numpy_docstring = False
default_role = "py:obj"
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", keep_colons, priority=400)  # ahead of napoleon


def keep_colons(
    _app: Any, what: str, _name: str, _it: Any, _options: Any, lines: list[str]
) -> None:
    """Napoleon takes all before an attribute's first colon for its type, so give an empty one."""
    if what in ("attribute", "property") and lines and lines[0]:
        lines[0] = f": {lines[0]}"
