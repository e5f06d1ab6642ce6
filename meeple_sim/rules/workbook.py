"""Reads rules from a workbook.

Its sheet ``rules`` has a key and a value in each row. A value such as ``see sheet roads`` stands
for the rows of that sheet. Those are named entries if it has a column ``name``, or else a list.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from meeple_sim.errors import MeepleError, RulesError, announce, quote, suggest, tidy
from meeple_sim.rules.comments import Key
from meeple_sim.rules.merging import MAX_DEPTH
from meeple_sim.rules.reading import parse_typed
from meeple_sim.rules.slips import MAX_ENTRIES
from meeple_sim.sheets.cells import Cell, Row, find_table
from meeple_sim.sheets.reading import read_workbook

FORMAT = 1
FORMAT_KEY = "workbook_format"
MAIN_SHEET = "rules"
SEE_SHEET = "see sheet "
# The headings that are ours.
KEY = "key"
VALUE = "value"
NAME = "name"
NUMBER = "number"
COMMENT = "comment"

_COMMENTS = (COMMENT, "comments", "note", "notes")
_NUMBERS = re.compile(r"[-\d.]+(, ?[-\d.]+)+")
_LIST_OR_DECIMAL = re.compile(r"(-?\d+),(\d{1,2})")

Places = dict[Key, Cell]


def read_rules_workbook(path: Path) -> dict[str, Any]:
    """The document that a TOML file would give."""
    try:
        return _read(path)[0]
    except MeepleError as error:
        raise RulesError(f"{path}: {error}") from None


def with_cell(path: Path, message: str) -> str:
    """A message that begins with a dotted key, led by the sheet and cell that it is about."""
    key, _, reason = message.partition(": ")
    steps = tuple(key.split("."))
    places = _read(path)[1]
    while steps and steps not in places:
        steps = steps[:-1]
    if not steps:
        return message
    cell = places[steps]
    # A message about a whole table may name an entry, before any advice.
    if named := re.match(r"[^;']*'([^']+)'", reason):
        for inner, each in places.items():
            if inner[: len(steps)] == steps and named[1] in (each.word, inner[-1]):
                cell = each
    return f"{cell.place}: {message}"


def _read(path: Path) -> tuple[dict[str, Any], Places]:
    sheets = {tidy(name): rows for name, rows in read_workbook(path).items()}
    if sum(len(row.filled) for rows in sheets.values() for row in rows) > MAX_ENTRIES:
        raise RulesError(f"has over {MAX_ENTRIES:,} entries")
    main = find_table(sheets.get(MAIN_SHEET, []), lambda row: {KEY, VALUE} <= _words(row))
    if main is None:
        raise RulesError(
            f"has no sheet {MAIN_SHEET!r} with the columns {KEY!r} and {VALUE!r}; "
            "begin with the workbook that `meeple rules GAME --out FILE.xlsx` writes"
        )
    columns = {cell.word: cell.column for cell in main.header}
    pairs = [(row[columns[KEY]], row[columns[VALUE]]) for row in main.rows]
    _check_format(pairs)
    if pairs[-1][0].is_total:
        pairs.pop()
    document: dict[str, Any] = {}
    places: Places = {}
    unread = {name: rows for name, rows in sheets.items() if rows and name != MAIN_SHEET}
    for label, cell in pairs:
        if (label.is_blank and cell.is_blank) or label.word == FORMAT_KEY:
            continue
        if label.is_blank:
            raise label.error("needs the key of the value beside it")
        key = _key(label)
        if cell.is_blank:
            raise cell.error(f"{'.'.join(key)}: needs a value")
        places[key] = cell
        if cell.word.startswith(SEE_SHEET):
            name = cell.word.removeprefix(SEE_SHEET)
            if name not in sheets:
                raise cell.error(f"there is no sheet {quote(name)}; {suggest(name, sheets)}")
            unread.pop(name, None)
            _set(document, key, read_entries(cell, sheets[name], key, places), label)
        else:
            _set(document, key, value_of(cell), label)
    for name in unread:
        announce(f"{path}: sheet {quote(name)} is not read, since no value says {SEE_SHEET}{name}.")
    return document, places


def _check_format(pairs: Sequence[tuple[Cell, Cell]]) -> None:
    stated = next((cell for label, cell in pairs if label.word == FORMAT_KEY), None)
    if stated is None:
        raise RulesError(f"sheet {MAIN_SHEET!r} needs a row for {FORMAT_KEY}, which is {FORMAT}")
    if stated.number() != FORMAT:
        raise stated.error(f"this release reads {FORMAT_KEY} {FORMAT}, not {quote(stated.value)}")


def read_entries(pointer: Cell, rows: Sequence[Row], key: Key, places: Places) -> Any:
    """The value of `key` from its sheet, in the order of the rows. It adds to `places`."""
    table = find_table(rows, lambda row: bool({NAME, NUMBER} & _words(row)))
    if table is None:
        raise pointer.error(f"that sheet has no header with a column {NAME!r} or {NUMBER!r}")
    first = next(cell for cell in table.header if cell.word in (NAME, NUMBER))
    headings = [cell for cell in table.header if cell is not first and not _is_comment(cell)]
    is_list = first.word == NUMBER
    of_lists = is_list and all(heading.word.isdecimal() for heading in headings)
    if of_lists:
        headings.sort(key=lambda heading: int(heading.word))
    places[key] = first
    entries: dict[str, Any] = {}
    for row in table.rows:
        label = row[first.column]
        cells = [row[heading.column] for heading in headings]
        filled = [cell for cell in cells if not cell.is_blank]
        if not filled and (is_list or label.is_blank):
            continue
        if label.is_total:
            if is_list or all(_sums_up(cell, table.rows) for cell in filled):
                continue
            raise label.error("does not sum up the rows above; to name an entry so, use quotes")
        for stray in row:
            if table.header[stray.column].is_blank:
                raise stray.error("is in a column with no heading")
        if label.is_blank and not is_list:
            raise label.error("needs the name of its row")
        name = str(len(entries)) if is_list else _name(label)
        if name in entries:
            raise label.error(f"{quote(name)} appears twice")
        places[*key, name] = label
        if of_lists:
            entries[name] = [value_of(cell) for cell in filled]
            places |= {(*key, name, str(index)): cell for index, cell in enumerate(filled)}
            continue
        entries[name] = {}
        for heading, cell in zip(headings, cells, strict=True):
            places[*key, name, *_key(heading)] = cell
            if not cell.is_blank:
                _set(entries[name], _key(heading), value_of(cell), heading)
    return list(entries.values()) if is_list else entries


def _sums_up(cell: Cell, rows: Sequence[Row]) -> bool:
    above = [row[cell.column].number() for row in rows if row.number < cell.row]
    return cell.number() == sum(filter(None, above))


def value_of(cell: Cell) -> Any:
    """A list stands in brackets, or has an item on each line. Text may stand in quotes."""
    text = cell.value
    if not isinstance(text, str):
        return text
    if pair := _LIST_OR_DECIMAL.fullmatch(text):
        whole, part = pair.groups()
        raise cell.error(f"{text} is ambiguous; write {whole}.{part}, or [{whole}, {part}]")
    if (number := cell.number()) is not None:
        return number
    if text[0] in '[{"' or cell.word in ("true", "false") or _NUMBERS.fullmatch(text):
        try:
            return parse_typed("its value", text)
        except RulesError as error:
            raise cell.error(str(error)) from None
    return [line.strip() for line in text.splitlines()] if "\n" in text else text


def _is_comment(heading: Cell) -> bool:
    return heading.word in _COMMENTS or heading.word.startswith("#")


def _words(row: Iterable[Cell]) -> set[str]:
    return {cell.word for cell in row}


def _name(cell: Cell) -> str:
    name = tidy(str(cell.value)).strip('"')
    if "." in name:
        raise cell.error(f"{quote(cell.value)} is no name, since it has a full stop")
    return name


def _key(cell: Cell) -> Key:
    steps = tuple(map(tidy, str(cell.value).split(".")))
    if len(steps) > MAX_DEPTH:
        raise cell.error("is nested too deeply")
    return steps


def _set(document: dict[str, Any], key: Key, value: Any, label: Cell) -> None:
    *outer, last = key
    inner: Any = document
    for step in outer:
        inner = inner.setdefault(step, {}) if isinstance(inner, dict) else None
    if not isinstance(inner, dict) or last in inner:
        raise label.error(f"{'.'.join(key)}: is given twice")
    inner[last] = value
