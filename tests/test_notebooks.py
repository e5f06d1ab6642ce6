"""The notebooks run, at a small size, and are kept with what they show."""

import json
import re

import pytest

from tests.support import ROOT

MAX_BYTES = 2**20

pytestmark = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)


def test_a_notebook_is_kept_with_its_results_and_nothing_of_its_machine(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < MAX_BYTES
    assert not re.findall(r"/(?:home|tmp|root|Users|var)/\S*|━", text)
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    pages = [cell["outputs"] for cell in cells if "<iframe" in str(cell["outputs"])]
    assert pages
    # A code host strips the frame, so the headline is printed too.
    assert all(outputs[0].get("name") == "stdout" for outputs in pages)


@pytest.mark.extras
def test_a_notebook_runs_and_shows_pages_and_plots(path, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("MEEPLE_NOTEBOOK_SIZE", "0.02")
    book = nbformat.read(path, as_version=4)
    nbclient.execute(book, cwd=tmp_path, timeout=600)
    outputs = [output for cell in book.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert any("image/svg+xml" in each for each in shown)
    assert any("<iframe" in each.get("text/html", "") for each in shown)
    assert not [each for each in outputs if "Warning" in each.get("text", "")]
