"""The notebooks run, at a small size, and show what they compute."""

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.extras


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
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
