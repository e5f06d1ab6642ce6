import base64
import io
from xml.etree import ElementTree

import pandas as pd

from experiments import compare, simulate, sweep
from experiments.results.report import to_csv
from tests.support import Page


def test_a_users_text_stays_text_in_pages_plots_and_tables(tmp_path):
    texts = ["<script>alert(1)</script>", r"=1+1 $\bad{$"]
    result = sweep("bombay", {"origins.roads.what": texts}, "random", 4, out=tmp_path)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert texts[0] in page.text
    assert "script" not in page.tags | Page(result._repr_html_()).tags
    for source in page.sources:
        svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        assert not [each for each in svg.iter() if each.tag.endswith("script")]
    stored = pd.read_csv(tmp_path / "tables" / "settings.csv")["rule.origins.roads.what"]
    assert stored.tolist() == [texts[0], f"'{texts[1]}"]
    table = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"@x": ["-a", "é"], "y": [-1, 2]}))))
    assert table.to_dict("list") == {"'@x": ["'-a", "é"], "y": [-1, 2]}


def test_runs_and_plots_show_in_a_notebook():
    assert "<table" in simulate("bombay", games=4)._repr_html_()
    svg = compare("bombay", "random", 4).plots["shares"]._repr_svg_()
    assert ElementTree.fromstring(svg).tag.endswith("svg")
