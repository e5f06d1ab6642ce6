"""Rules go to a workbook and back, as they were or as a designer edited them."""

import datetime
import functools
import io
import json
import tomllib
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from meeple_sim.engine.setup import find_game
from meeple_sim.rules.comments import comments_of
from meeple_sim.rules.exporting import as_workbook
from meeple_sim.rules.rule_set import load_rules
from meeple_sim.rules.workbook import read_rules_workbook
from meeple_sim.rules.workbook_layout import rules_workbook
from tests.support import GAMES, STORED, TWIN_BOARDS, editions

SHIPPED = [
    *((name, edition, None) for name in GAMES for edition in editions(name)),
    *((name, None, preset) for name in GAMES for preset in find_game(name).rulebook.presets()),
    pytest.param("formaggio", None, str(TWIN_BOARDS), id="twin-boards"),
]


@functools.cache
def written(name):
    return as_workbook(find_game(name).rulebook, None)


class Edited:
    """A game's workbook, open in a spreadsheet."""

    def __init__(self, name, folder):
        self.name = name
        self.path = folder / "mine.xlsx"
        self.book = openpyxl.load_workbook(io.BytesIO(written(name)))

    def cell(self, sheet, label, heading="value"):
        rows = list(self.book[sheet].iter_rows())
        header = next(row for row in rows if row[0].value in ("key", "name", "number"))
        column = [cell.value for cell in header].index(heading)
        return next(row for row in rows if row[0].value == label)[column]

    def load(self):
        self.book.save(self.path)
        return ms.load_game(self.name, rules=self.path)


@pytest.fixture
def bombay(tmp_path):
    return Edited("bombay", tmp_path)


@pytest.mark.parametrize(("name", "edition", "source"), SHIPPED)
def test_every_shipped_file_comes_back_unchanged(name, edition, source, tmp_path, caplog):
    book = find_game(name).rulebook
    (path := tmp_path / "rules.xlsx").write_bytes(as_workbook(book, edition, source))
    before = load_rules(book, source or {"edition": edition}).to_dict()
    assert json.dumps(load_rules(book, path).to_dict()) == json.dumps(before)
    assert not caplog.text  # so nothing was made up for from the shipped file


def test_a_workbook_that_libreoffice_saved_opens():
    """It was given `=2*3` palaces and one more road, with `=""` as its comment."""
    game = ms.load_game("bombay", rules=STORED / "workbook-1" / "bombay.xlsx")
    roads = ms.load_game("bombay").parameters["roads"]
    assert game.rule_changes == {"palaces": 6, "roads": [*roads, ["post1", "post3"]]}


def test_rows_are_added_removed_and_moved(tmp_path):
    florence = Edited("florence", tmp_path)
    cards = florence.book["bonus_cards"]
    cards.delete_rows(florence.cell("bonus_cards", "forests", "name").row)
    first = florence.cell("bonus_cards", "buildings", "name").row
    cards.insert_rows(first)
    cards.cell(first, 1, "Quiet Prayer")
    cards.cell(first - 1, 30, "Chapel")
    cards.cell(first, 30, 3)
    shipped = ms.load_game("florence").parameters["bonus_cards"]
    kept = [card for card in shipped.items() if card[0] != "forests"]
    deck = florence.load().parameters["bonus_cards"]
    assert list(deck.items()) == [("quiet prayer", {"chapel": 3}), *kept]


def test_comments_stand_beside_their_values(bombay):
    assert bombay.cell("rules", "palaces", "comment").value == "Palaces that each player may build."
    assert bombay.cell("rules", "bag.yellow", "comment").value == "The bales in the game."
    assert bombay.cell("roads", 20, "comment").value == "Down, column by column."
    assert bombay.book["roads"]["A1"].value == "Every road runs both ways."


def test_a_comment_is_told_from_a_drawing():
    text = '# Top\n\n[a]\n# Above\nb = ["#.", # Beside\n  # Next\n  "]#"]\n"c" = 1\n# D\nd.e = 2\n'
    assert comments_of(text) == {
        (): ["Top"],
        ("a", "b"): ["Above", "Beside"],
        ("a", "b", "1"): ["Next"],
        ("a", "d", "e"): ["D"],
    }


def test_a_workbook_as_people_keep_it_gives_the_same_rules(bombay):
    bombay.cell("rules", "palaces").value = " 5 "
    bombay.cell("rules", "prestige").value = "0, 0, 0, 4, 8"
    bombay.cell("rules", "complete").value = "TRUE"
    bombay.cell("rules", "restock_size", "key").value = "Restock_Size "
    bombay.cell("sales", "top", "rupees").value = 4.000000000000001
    markets = bombay.book["markets"]
    left = bombay.cell("markets", "left", "name").row
    markets.cell(left - 1, 8, "# Artwork")
    markets.cell(left, 8, "done")
    markets.append(["Total", 5, 4])
    markets.insert_rows(markets.max_row - 2)
    markets.insert_rows(1)
    markets.insert_cols(1)
    markets["A1"] = "Our markets, March"
    bombay.book.create_sheet("sums")["A1"] = "=1/0"
    assert bombay.load().rules == ms.load_game("bombay").rules


@pytest.mark.parametrize(
    ("where", "typed", "told"),
    [
        (("rules", "palaces"), 99, "palaces: must be from 0 to 60, not 99"),
        (("rules", "palaces"), None, "palaces: needs a value"),
        (("rules", "palaces"), "=2+3", "its formula has no saved value"),
        (("rules", "palaces"), "#REF!", "holds the error #REF!"),
        (("rules", "prestige"), datetime.date(2026, 4, 8), "holds a date"),
        (("rules", "start_rupees"), "1,000", "1,000 is ambiguous; write 1000 or 1"),
        (("rules", "start_rupees"), "2,3", "2,3 is ambiguous; write 2.3, or [2, 3]"),
        (("rules", "workbook_format"), 2, "this release reads workbook_format 1, not 2"),
        (("rules", "roads"), "see sheet road", "there is no sheet 'road'; the nearest is 'roads'"),
        (("rules", "palace_toll", "key"), "Palaces", "palaces: is given twice"),
        (("markets", "right", "rupees"), "two", "markets.right.rupees: must be a number"),
        (("markets", "right", "name"), "left", "'left' appears twice"),
        (("markets", "right", "name"), None, "needs the name of its row"),
        (("markets", "right", "name"), "Total", "does not sum up the rows above"),
        (("roads", 7, "2"), "hil", "'hil' is unknown"),
    ],
)
def test_an_error_names_its_sheet_and_cell(where, typed, told, bombay):
    cell = bombay.cell(*where)
    cell.value = typed
    with pytest.raises(ms.RulesError) as caught:
        bombay.load()
    assert f"mine.xlsx: sheet {where[0]!r}, cell {cell.coordinate}: " in str(caught.value)
    assert told in str(caught.value)


def test_a_value_under_no_heading_is_not_lost(bombay):
    bombay.book["markets"].cell(bombay.cell("markets", "left", "name").row, 9, 1)
    with pytest.raises(ms.RulesError, match="cell I4: is in a column with no heading"):
        bombay.load()


def repacked(content, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


WIDE_ROWS = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(99, 999))


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        (b" " * 2_000_000, "unpacks to over the limit of 10,000,000 bytes"),
        (WIDE_ROWS, "has over 2,000,000 cells"),
        (b"<row", "cannot be opened as a workbook"),
    ],
    ids=["unpacked", "sparse", "damaged"],
)
def test_a_workbook_that_is_too_large_or_damaged_is_refused(ending, told, tmp_path):
    end = b"</sheetData>"
    content = repacked(written("bombay"), lambda part: part.replace(end, ending + end))
    (path := tmp_path / "big.xlsx").write_bytes(content)
    with pytest.raises(ms.RulesError, match=f"big.xlsx: {told}"):
        ms.load_game("bombay", rules=path)


@pytest.mark.parametrize(("size", "told"), [(2_000_001, "over the limit"), (9, "save it as .xlsx")])
def test_another_file_is_refused(size, told, tmp_path):
    (path := tmp_path / "rules.ods").write_bytes(bytes(size))
    with pytest.raises(ms.RulesError, match=told):
        ms.load_game("bombay", rules=path)


def test_no_text_becomes_a_formula(tmp_path):
    document = {"a": "=1+1", "b": "#N/A", "cards": {"-x": {"@y": "+2+3"}}}
    content = rules_workbook(document, {(): ["=A1"], ("a",): ["=B2"]})
    sheets = openpyxl.load_workbook(io.BytesIO(content))
    assert {cell.data_type for sheet in sheets for row in sheet for cell in row} == {"s", "n"}
    (path := tmp_path / "rules.xlsx").write_bytes(content)
    assert read_rules_workbook(path) == document


KEYS = st.sampled_from(["a", "b", "1", "02", "name", "number", "comment", "total", "x" * 40])
TEXTS = st.text('1,. #\n["é=', max_size=4) | st.sampled_from(["true", "see sheet a", "1.000"])
VALUES = st.recursive(
    st.integers(-5, 5000) | st.booleans() | st.just(0.125) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=30)
@given(st.lists(VALUES, min_size=3, max_size=3))
def test_any_games_rules_come_back_in_their_order(tmp_path_factory, values):
    document = {"one": values[0], "two": {"a": values[1], "b": values[2]}, "three": values}
    (path := tmp_path_factory.getbasetemp() / "any.xlsx").write_bytes(rules_workbook(document, {}))
    assert json.dumps(read_rules_workbook(path)) == json.dumps(document)


def test_the_command_writes_either_kind_and_replaces_nothing(meeple, tmp_path):
    assert meeple("rules bombay --rules open-country --out mine.xlsx")[0] == 0
    assert meeple("rules bombay --rules mine.xlsx --out mine.toml")[0] == 0
    assert tomllib.loads((tmp_path / "mine.toml").read_text())["palace_sites"] == "open_country"
    before = (tmp_path / "mine.xlsx").read_bytes()
    status, _, errors = meeple("rules bombay --out mine.xlsx")
    assert (status, "mine.xlsx exists" in errors) == (2, True)
    assert (tmp_path / "mine.xlsx").read_bytes() == before
    assert "must end in .xlsx or .toml" in meeple("rules bombay --out mine.csv")[2]
