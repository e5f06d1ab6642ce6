"""A cell that knows its place, and a table of them under a row of headings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from meeple_sim.errors import MeepleError, quote, tidy

_TOTALS = re.compile(r"((grand |sub-?)?totals?|sum|average|avg|mean):?")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ,.'])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_LONGEST_NUMBER = 40


@dataclass(frozen=True)
class Cell:
    sheet: str  # empty in a CSV file
    row: int  # from 1, as a spreadsheet shows it
    column: int  # from 0
    content: str | float | bool = ""
    fault: str = ""  # why it cannot be read, which matters only if it is used

    @property
    def place(self) -> str:
        cell = f"cell {_letters(self.column)}{self.row}"
        return f"sheet {quote(self.sheet)}, {cell}" if self.sheet else cell

    def error(self, reason: str) -> MeepleError:
        return MeepleError(f"{self.place}: {reason}")

    @property
    def is_blank(self) -> bool:
        return self.content == "" and not self.fault

    @property
    def value(self) -> str | float | bool:
        if self.fault:
            raise self.error(self.fault)
        return self.content

    @property
    def word(self) -> str:
        """For matching a heading or a label."""
        return tidy(str(self.content))

    @property
    def is_total(self) -> bool:
        """Whether it labels a row that sums up the others."""
        return bool(_TOTALS.fullmatch(self.word))

    def number(self) -> float | None:
        """Also one that was typed as text, with a decimal point or comma. None if it is none."""
        value = self.value
        if not isinstance(value, str):
            return None if isinstance(value, bool) else value
        text = " ".join(value.replace("−", "-").split())
        if _AMBIGUOUS.fullmatch(text):
            thousands = re.sub("[.,]", "", text)
            decimal = float(text.replace(",", "."))
            raise self.error(f"{text} is ambiguous; write {thousands} or {decimal:g}")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
            return None
        return plain_number(float(text.replace(",", ".")))


@dataclass(frozen=True)
class Row:
    sheet: str
    number: int
    filled: Mapping[int, Cell]  # by column

    def __getitem__(self, column: int) -> Cell:
        return self.filled.get(column) or Cell(self.sheet, self.number, column)

    def __iter__(self) -> Iterator[Cell]:
        """Its cells that are not blank."""
        return iter(self.filled.values())


@dataclass(frozen=True)
class Table:
    header: Row
    rows: Sequence[Row]


def find_table(rows: Sequence[Row], is_header: Callable[[Row], bool]) -> Table | None:
    """What stands above the header is a title. A header that is repeated below is passed over."""
    for index, header in enumerate(rows):
        if is_header(header):
            words = [cell.word for cell in header]
            below = [row for row in rows[index + 1 :] if [cell.word for cell in row] != words]
            return Table(header, below)
    return None


def plain_number(number: float) -> float:
    """A spreadsheet does not tell 3.0 from 3, and shows 15 digits of what a formula gives."""
    shown = float(f"{number:.15g}")
    return int(shown) if shown.is_integer() else number


def _letters(column: int) -> str:
    before, last = divmod(column, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]
