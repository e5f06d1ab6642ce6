"""A report's files serve programs and spreadsheets alike, and none is lost to either."""

import codecs
import csv
import errno
import io
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from experiments import simulate
from experiments.report.contents import Contents
from experiments.results.report import Report, to_csv, to_xlsx
from meeple_sim.files import write_for_people


@pytest.mark.parametrize("site", ["Surat", "Mâcon", "Москва"])
def test_a_table_reads_rightly_in_a_program_and_in_a_spreadsheet(site):
    content = to_csv(pd.DataFrame({"site": [site], "games": [3]}, index=[7]))
    (row,) = csv.DictReader(io.StringIO(content.decode()))
    assert (row["site"], row["games"]) == (site, "3")
    assert pd.read_csv(io.BytesIO(content)).site.tolist() == [site]
    as_excel_does = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "cp1252"
    assert site in content.decode(as_excel_does)


def test_all_tables_come_as_one_workbook_in_which_text_stays_text():
    table = pd.DataFrame(
        {
            "=name": ["=1+1", "#N/A", "a\x1bb"],
            "share": [0.25, float("nan"), float("inf")],
            "count": pd.array([1, None, 3], "Int64"),
            "fair": [True, False, True],
        }
    )
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx({"a" * 40: table, "a" * 41: table[:0]})))
    assert book.sheetnames == ["a" * 31, "a" * 29 + " 2"]
    assert list(book.worksheets[0].values) == [
        ("=name", "share", "count", "fair"),
        ("=1+1", 0.25, 1, True),
        ("#N/A", None, None, False),
        ("a\\x1bb", "inf", 3, True),
    ]
    assert {cell.data_type for cell in book.worksheets[0]["A"]} == {"s"}


@pytest.fixture
def open_elsewhere(monkeypatch):
    """The names of the files that cannot be replaced, as on Windows while a program holds them."""
    names = set()
    replace = Path.replace

    def replace_unless_open(source, target):
        if target.name in names:
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    return names


def write_report(folder, games):
    run = simulate("bombay", games=1)
    tables = {name: pd.DataFrame({"games": [games]}) for name in ("curve", "other")}
    contents = Contents("Title", [f"After {games} games."], [], tables, [], "The method.")
    Report("train", run.game, 0, {}, folder, lambda: contents).write(folder)


def test_a_table_that_is_open_in_a_spreadsheet_loses_nothing(open_elsewhere, tmp_path, caplog):
    def games_by_file():
        return {path.name: pd.read_csv(path).games[0] for path in (tmp_path / "tables").iterdir()}

    write_report(tmp_path, 1)
    open_elsewhere.add("curve.csv")
    write_report(tmp_path, 2)
    assert games_by_file() == {"curve.csv": 1, "curve.new-1.csv": 2, "other.csv": 2}
    sheets = pd.read_excel(tmp_path / "tables.xlsx", sheet_name=None)
    assert {name: each.games[0] for name, each in sheets.items()} == {"curve": 2, "other": 2}
    assert "After 2 games." in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "curve.csv is open in another program" in caplog.text
    open_elsewhere.add("curve.new-1.csv")
    write_report(tmp_path, 3)
    assert games_by_file()["curve.new-2.csv"] == 3
    open_elsewhere.clear()
    write_report(tmp_path, 4)
    assert games_by_file() == {"curve.csv": 4, "other.csv": 4}


def test_a_folder_that_takes_no_file_is_an_error_that_names_it(open_elsewhere, tmp_path):
    open_elsewhere.add("curve.csv")
    with pytest.raises(PermissionError) as caught:
        write_for_people(tmp_path / "curve.csv", b"")
    assert caught.value.filename == str(tmp_path / "curve.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("out", "told"),
    [
        ("runs/a", "cannot write runs/a/run.json: No space left on device; finished work is kept"),
        ("{temporary}/a", "/a/run.json, in the temporary folder {temporary} (TMPDIR chooses"),
        (None, "cannot write a file, perhaps in the temporary folder {temporary} (TMPDIR chooses"),
    ],
)
def test_the_folder_that_is_full_is_named(out, told, meeple, tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    simulate("bombay", games=1)  # so that nothing is left to compile
    temporary = tmp_path / "temporary"
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    # A library's own write names no file.
    monkeypatch.setattr("os.fsync" if out else "pyarrow.parquet.write_table", full)
    command = f"simulate bombay --games 1 --out {out or 'runs/a'}"
    status, _, errors = meeple(command.format(temporary=temporary))
    assert (status, told.format(temporary=temporary) in errors) == (2, True), errors
