"""Writes workbooks in which text stays text."""

import datetime
import io
import math
import numbers
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from meeple_sim.errors import printable

_LONGEST_TITLE = 31
_NOT_IN_TITLES = re.compile(r"[][\\/*?:'\x00-\x1f]")
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_FORMULA_STARTS = ("=", "+", "-", "@")
_WIDTHS = (8, 100)  # of a column, in letters
_LINE_POINTS = 15
_NO_DATE = datetime.datetime(1980, 1, 1)  # so that the same contents give the same bytes


@dataclass(frozen=True)
class Sheet:
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    title: Sequence[str] = ()  # lines above the header


def sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """As near to `wanted` as a spreadsheet allows."""
    used = {name.lower() for name in taken} | {"history"}  # which Excel keeps for itself
    stem = name = _NOT_IN_TITLES.sub("_", wanted)[:_LONGEST_TITLE] or "_"
    number = 1
    while name.lower() in used:
        number += 1
        name = f"{stem[: _LONGEST_TITLE - len(str(number)) - 1]} {number}"
    return name


def to_workbook(sheets: Mapping[str, Sheet]) -> bytes:
    """The contents of an ``.xlsx`` file. None and NaN are blank cells."""
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "meeple-sim"
    book.properties.created = book.properties.modified = _NO_DATE
    for name, sheet in (sheets or {"empty": Sheet([], [])}).items():
        _fill(book.create_sheet(sheet_name(name, book.sheetnames)), sheet)
    dated = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(dated, "w")).save()
    undated = io.BytesIO()
    with zipfile.ZipFile(dated) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    fixed_width = Font(name="Courier New", size=10)  # for maps and outlines
    title = [*sheet.title, ""] if sheet.title else []
    for number, line in enumerate(title, 1):
        _put(page, number, 1, line).font = fixed_width
    widths: dict[int, int] = {}
    for number, row in enumerate([sheet.header, *sheet.rows], len(title) + 1):
        height = 1
        for column, value in enumerate(row, 1):
            cell = _put(page, number, column, value)
            lines = cell.value.split("\n") if isinstance(cell.value, str) else [""]
            widths[column] = max(widths.get(column, _WIDTHS[0]), *map(len, lines))
            if len(lines) > 1:
                cell.font = fixed_width
                cell.alignment = Alignment(wrap_text=True)
                height = max(height, len(lines))
        if height > 1:
            page.row_dimensions[number].height = height * _LINE_POINTS
    for column in range(1, len(sheet.header) + 1):
        page.cell(len(title) + 1, column).font = Font(name="Calibri", size=11, bold=True)
    for column, width in widths.items():
        page.column_dimensions[get_column_letter(column)].width = min(width, _WIDTHS[1]) + 3
    page.freeze_panes = "B1" if title else "B2"  # a long title would leave no room to scroll


def _put(page: Any, row: int, column: int, value: object) -> Any:
    cell = page.cell(row, column)
    if isinstance(value, bool | np.bool_):
        cell.value = bool(value)
    elif isinstance(value, numbers.Real) and not math.isinf(value):
        cell.value = None if math.isnan(value) else value + 0
    elif value is not None and (text := _NOT_IN_XML.sub("\ufffd", printable(str(value)))):
        cell.value = text
        cell.data_type = "s"  # openpyxl would take "=1+1" for a formula, and "#N/A" for an error
        if text.startswith(_FORMULA_STARTS):
            cell.quotePrefix = True  # and so would a spreadsheet, once the cell is edited
    return cell
