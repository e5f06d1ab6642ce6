import base64
import io
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

import meeple_sim as ms
from agents.expert.fitting import shipped_panel
from experiments import ablate, balance, compare, simulate, sweep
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
    assert table.to_dict("list") == {"row": [0, 1], "'@x": ["'-a", "é"], "y": [-1, 2]}


def test_a_table_is_written_with_no_negative_zero():
    assert to_csv(pd.DataFrame({"x": [-0.0, -0.5]})).split()[1:] == [b"0.0", b"-0.5"]


def test_the_terminal_gets_one_table_and_ends_with_the_answer(meeple):
    command = "ablate bombay --ban sell* --ban buy --agent heuristic --games 200 --out a"
    table, context, answer, where = re.split(r"\n\s*\n", meeple(command)[1].strip())
    assert "─" in table and "played by the heuristic" in context
    assert "matters: without it" in answer and where.startswith("Report: a")


def test_runs_and_plots_show_in_a_notebook():
    assert "<table" in simulate("bombay", games=4)._repr_html_()
    svg = compare("bombay", "random", 4).plots["shares"]._repr_svg_()
    assert ElementTree.fromstring(svg).tag.endswith("svg")


@pytest.fixture(scope="module")
def by_the_expert():
    return {
        "balance": balance("bombay", "expert", 48),
        "compare": compare("bombay", "expert", 48),
        "ablate": ablate("bombay", ["build *", "buy"], "expert", 48),
    }


@pytest.mark.parametrize(("analysis", "rows"), [("balance", 4), ("compare", 4), ("ablate", 2)])
def test_each_members_own_result_is_drawn_and_listed(by_the_expert, analysis, rows):
    report = by_the_expert[analysis]
    members = shipped_panel([ms.load_game("bombay")]).header.members
    table = report.tables["members"]
    assert len(table) == rows * members
    ticks = next(iter(report.plots.values())).axes[0].lines[-1].get_xdata()
    drawn = ["before", "after"] if analysis == "compare" else ["win"]
    assert sorted(ticks) == sorted(table[drawn].to_numpy().ravel())


@pytest.mark.extras
def test_a_page_gives_the_answer_and_its_picture_first_and_fits_a_phone(by_the_expert, browser):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    for report in by_the_expert.values():
        page.set_content(report.to_html())
        assert page.locator(".plots img").first.bounding_box()["y"] < 844
        assert not page.get_by_text("the roads between the sites").is_visible()
        page.get_by_text("8 components are our stand-ins").click()
        assert page.get_by_text("the roads between the sites").is_visible()
        assert page.locator("figure img").last.evaluate("board => board.naturalWidth") > 0
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert "members' disagreement" in page.inner_text("body")
