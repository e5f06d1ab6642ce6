"""Reads a workbook or a CSV file into rows of cells. Its errors leave the file to be named."""

import csv
import io
import json
import math
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from meeple_sim.errors import NOT_UTF8, MeepleError, require
from meeple_sim.files import read_at_most
from meeple_sim.sheets.cells import Cell, Row, Table, find_table, plain_number

WORKBOOK = ".xlsx"
MAX_FILE_BYTES = 2_000_000
MAX_UNPACKED_BYTES = 10_000_000
MAX_CELLS = 2_000_000  # with the blank ones before and above any that is in use

_SPREADSHEETS = (WORKBOOK, ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")
_SEPARATORS = ",;\t|"
_UNDECODED = re.compile(r"[\udc80-\udcff]")  # the bytes that "surrogateescape" keeps
_NO_WORKBOOK = f"cannot be opened as a workbook; save it as {WORKBOOK}, with no password"


def is_workbook(path: Path) -> bool:
    """Other spreadsheets' files count, so that their owners are told how to save them."""
    return path.suffix.lower() in _SPREADSHEETS


def read_tables(path: Path, is_header: Callable[[Row], bool]) -> list[Table]:
    """That of a CSV file, or one for each of a workbook's sheets that has such a header."""
    if is_workbook(path):
        found = (find_table(rows, is_header) for rows in read_workbook(path).values())
        return [table for table in found if table]
    content = _content(path)
    try:
        # UTF-8, or the UTF-16 of Excel's "Unicode text", told apart as in JSON.
        text = content.decode(json.detect_encoding(content), "surrogateescape")
        for separator in _SEPARATORS:
            if table := find_table(list(_csv_rows(text, separator)), is_header):
                return [table]
    except UnicodeDecodeError:
        raise MeepleError(NOT_UTF8) from None
    except csv.Error as error:
        raise MeepleError(f"is not a CSV file: {error}") from None
    return []


def read_workbook(path: Path) -> dict[str, list[Row]]:
    """Each sheet's rows that are not blank. A formula gives the value that was saved with it."""
    content = _content(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # `zipfile` unpacks no more of a member than the size that is declared here.
            unpacked = sum(member.file_size for member in archive.infolist())
        over = f"unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes for a workbook"
        require(unpacked <= MAX_UNPACKED_BYTES, over)
        with warnings.catch_warnings(action="ignore"):  # of features that would be lost on saving
            return _sheets(content)
    except (MeepleError, MemoryError, ImportError):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise MeepleError(_NO_WORKBOOK) from None


def _content(path: Path) -> bytes:
    return read_at_most(path, MAX_FILE_BYTES, "a spreadsheet")


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for number, fields in enumerate(lines, 1):
        filled = {
            column: Cell("", number, column, field.strip(), NOT_UTF8 * _is_undecoded(field))
            for column, field in enumerate(fields)
            if field.strip()
        }
        if filled:
            yield Row("", number, filled)


def _is_undecoded(text: str) -> bool:
    return bool(_UNDECODED.search(text))


def _sheets(content: bytes) -> dict[str, list[Row]]:
    import openpyxl

    # One reading has the formulas, and the other their values.
    as_typed = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
    as_shown = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, keep_links=False, data_only=True
    )
    sheets: dict[str, list[Row]] = {}
    room = MAX_CELLS
    for typed, shown in zip(as_typed.worksheets, as_shown.worksheets, strict=True):
        rows = sheets[shown.title] = []
        for number, both in enumerate(zip(_rows(typed), _rows(shown), strict=True), 1):
            room -= len(both[0]) or 1
            if room < 0:
                raise MeepleError(f"has over {MAX_CELLS:,} cells, with the blank ones between")
            cells = [
                Cell(shown.title, number, column, *_read(result))
                for column, (source, result) in enumerate(zip(*both, strict=True))
                if source.value is not None
            ]
            if cells and (filled := {cell.column: cell for cell in cells if not cell.is_blank}):
                rows.append(Row(shown.title, number, filled))
    return sheets


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state them wrongly, and the rest would be cut off
    rows: Iterator[Any] = sheet.iter_rows()
    return rows


def _read(cell: Any) -> tuple[str | float | bool, str]:
    """The content of a cell in which something was typed, and any fault."""
    value = cell.value
    if value is None:
        is_empty_text = cell.data_type == "str"
        unsaved = "its formula has no saved value; open the file in a spreadsheet and save it"
        return "", "" if is_empty_text else unsaved
    if cell.data_type == "e":
        return value, f"holds the error {value}"
    if isinstance(value, str | bool):
        return value.strip() if isinstance(value, str) else value, ""
    if isinstance(value, int | float):
        return (plain_number(value), "") if math.isfinite(value) else ("", "holds no number")
    return str(value), "holds a date or a time; format the cell as text, and type it again"
