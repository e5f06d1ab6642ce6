"""Lays rules out as the workbook that `workbook` reads, with their comments."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from meeple_sim.errors import MeepleError
from meeple_sim.rules import workbook
from meeple_sim.rules.comments import Key
from meeple_sim.rules.reading import write_value
from meeple_sim.rules.with_players import WITH_PLAYERS
from meeple_sim.rules.workbook import COMMENT, KEY, NAME, NUMBER, VALUE, read_entries, value_of
from meeple_sim.sheets.cells import Cell, Row
from meeple_sim.sheets.writing import Sheet, sheet_name, to_workbook

Comments = Mapping[Key, Sequence[str]]
Content = str | float | bool

_FORMAT_COMMENT = "How this workbook is laid out. Leave it as it is."


def rules_workbook(document: Mapping[str, Any], comments: Comments) -> bytes:
    """A sheet for each table of components, after one for all the other values."""
    rows: list[list[object]] = [[workbook.FORMAT_KEY, workbook.FORMAT, _FORMAT_COMMENT]]
    sheets = {workbook.MAIN_SHEET: Sheet([KEY, VALUE, COMMENT], rows, comments.get((), ()))}

    def add(key: Key, value: Any, inherited: Sequence[str]) -> None:
        said = [*inherited, *comments.get(key, ())]
        if key[0] != WITH_PLAYERS and (sheet := _sheet(key, value, comments, said)):
            name = sheet_name(".".join(key), sheets)
            sheets[name] = sheet
            rows.append([".".join(key), workbook.SEE_SHEET + name])
        elif isinstance(value, dict) and value:
            for index, (step, inner) in enumerate(value.items()):
                add((*key, step), inner, () if index else said)
        else:
            rows.append([".".join(key), _content(value), "\n".join(said)])

    for name, value in document.items():
        add((name,), value, ())
    return to_workbook(sheets)


def _sheet(key: Key, value: Any, comments: Comments, title: Sequence[str]) -> Sheet | None:
    """None if `value` is no table of components, or if rows and columns would change it."""
    if not (isinstance(value, dict | list) and value):
        return None
    is_list = isinstance(value, list)
    entries = {str(index): each for index, each in enumerate(value)} if is_list else dict(value)
    if is_list and all(isinstance(entry, list) for entry in value):
        cells = [{str(place): each for place, each in enumerate(entry, 1)} for entry in value]
    elif all(isinstance(entry, dict) for entry in entries.values()):
        cells = [dict(_flat(entry)) for entry in entries.values()]
    else:
        return None
    columns = _merged([list(each) for each in cells])
    rows = [
        [
            int(name) if name.isdecimal() else name,
            *(_content(own[column]) if column in own else "" for column in columns),
            "\n".join(_comments_within((*key, name), comments)),
        ]
        for name, own in zip(entries, cells, strict=True)
    ]
    header = [NUMBER if is_list else NAME, *columns, COMMENT]
    return Sheet(header, rows, title) if _reads_back([header, *rows], value) else None


def _flat(entry: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for step, value in entry.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{step}.")
        else:
            yield prefix + step, value


def _merged(orders: list[list[str]]) -> list[str]:
    """One order of all the columns that keeps each row's own, if there is one."""
    merged = []
    while orders := [order for order in orders if order]:
        later = {column for order in orders for column in order[1:]}
        merged.append(next((own[0] for own in orders if own[0] not in later), orders[0][0]))
        orders = [[column for column in order if column != merged[-1]] for order in orders]
    return merged


def _comments_within(key: Key, comments: Comments) -> list[str]:
    return [line for inner, lines in comments.items() if inner[: len(key)] == key for line in lines]


def _content(value: Any) -> Content:
    """The plainest form that is read back as `value`."""
    if isinstance(value, int | float):
        return value
    forms = [value] if isinstance(value, str) else []
    if isinstance(value, list):
        items = list(map(str, value))
        is_drawing = not any(letter.isalnum() for item in items for letter in item)
        forms = ["\n".join(items)] * is_drawing + [f"[{', '.join(items)}]"]
    for form in forms:
        is_plain = form == form.strip() != "" and form.replace("\n", "").isprintable()
        if is_plain and not form.lower().startswith(workbook.SEE_SHEET) and _means(form, value):
            return form
    return write_value(value, bare=False)


def _means(text: str, value: Any) -> bool:
    try:
        return json.dumps(value_of(Cell("", 1, 0, text))) == json.dumps(value)
    except MeepleError:
        return False


def _reads_back(contents: Sequence[Sequence[Content]], value: Any) -> bool:
    """In the order of its keys too, since that numbers the cards."""
    rows = [
        Row("", number, {at: Cell("", number, at, it) for at, it in enumerate(row) if it != ""})
        for number, row in enumerate(contents, 1)
    ]
    try:
        return json.dumps(read_entries(rows[0][0], rows, (), {})) == json.dumps(value)
    except MeepleError:
        return False
