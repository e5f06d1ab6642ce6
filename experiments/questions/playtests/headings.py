"""What the headings of a score sheet mean, and the empty sheet that has them."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from experiments.questions.playtests import records
from experiments.questions.playtests.records import SCORE
from experiments.report.sentences import Sentences
from experiments.report.wording import spoken
from experiments.results.report import to_csv
from meeple_sim import Game
from meeple_sim.errors import quote, require, tidy
from meeple_sim.files import write_new
from meeple_sim.sheets.cells import Cell, Row
from meeple_sim.sheets.writing import Sheet, to_workbook

say = Sentences(__package__)

GAME = "game"
PLAYERS = "players"
SEAT = "seat"
NAME = "player"
RANK = "rank"
NOTES = "notes"
_SYNONYMS = {
    GAME: ("game id", "game no", "game number", "match"),
    PLAYERS: ("player count", "number of players"),
    SEAT: ("turn order",),
    NAME: ("name", "player name"),
    RANK: ("place",),
    SCORE: ("points", "total", "final score", "total score", "total points", "vp"),
    NOTES: ("note", "comment", "comments", "date"),
}
_NUMBERED = re.compile(r"(?:\b(seat|player|p) ?)?(\d{1,2})\b")

Columns = dict[str, int]  # where each thing stands in a row


@dataclass(frozen=True)
class Header:
    shared: Columns  # of the whole game
    by_person: dict[int | None, Columns]  # by the number in their headings; None in a row each
    unused: list[Cell]


class Headings:
    """The names under which a sheet may give one game's columns."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._meanings: dict[str, str] = {}
        for name in records.counted_columns(game):
            self._meanings |= dict.fromkeys([_words(name), _words(f"{name} count")], name)
        for each in game.layout.statistics:
            if each.dealt:
                self._meanings |= {_words(name): each.name for name in (each.name, each.title)}
        self._either = {}  # names of both a part of the score and a statistic
        for part, column in zip(game.score_part_names, records.part_columns(game), strict=True):
            if self._meanings.setdefault(_words(part), column) != column:
                self._either[_words(part)] = column
            forms = (column, f"{part} points", f"{part} score", f"points for {part}")
            self._meanings |= dict.fromkeys(map(_words, forms), column)
        for meaning, others in _SYNONYMS.items():
            self._meanings |= dict.fromkeys([meaning, *others], meaning)
        self._meanings.pop("", None)

    def is_header(self, row: Row) -> bool:
        """It has a score in a row for each person, or one for each person in a row."""
        meanings = {self._meaning(_words(cell.word)) for cell in row}
        return self._is_wide(row) or (SCORE in meanings and len(meanings - {""}) > 1)

    def _is_wide(self, row: Row) -> bool:
        found = map(self._parse, row)
        numbers = {number for words, number in found if self._meaning(words) in (SCORE, SEAT, NAME)}
        return len(numbers - {None}) > 1

    def read(self, row: Row) -> Header:
        found = [(cell, *self._parse(cell)) for cell in row]
        is_long = not self._is_wide(row)
        header = Header({}, {}, [])
        for cell, words, number in found:
            beside = {self._meaning(other) for _, other, own in found if own == number}
            meaning = self._meaning(words)
            if number is not None and meaning in (SEAT, NAME) and SCORE not in beside:
                meaning = SCORE  # as in "Seat 1", with the score below it
            elif number is not None and meaning == SEAT and NAME not in beside:
                meaning = NAME if _words(cell.word).endswith(str(number)) else SEAT
            if meaning in (GAME, PLAYERS) and number is None:
                columns = header.shared
            elif meaning and meaning != NOTES and is_long == (number is None):
                columns = header.by_person.setdefault(number, {})
            else:
                header.unused.extend([cell] * (meaning != NOTES))
                continue
            if words in self._either and self._either[words] not in beside:
                raise cell.error(say("points_or_count", quote(cell.content), words))
            if columns.setdefault(meaning, cell.column) != cell.column:
                raise cell.error(f"is a second column for {spoken(meaning)}")
        return header

    def _meaning(self, words: str) -> str:
        return self._meanings.get(words, "")

    def _parse(self, cell: Cell) -> tuple[str, int | None]:
        """A heading without the number of the person whom it is about, and that number."""
        words = _words(cell.word)
        if words not in self._meanings and (found := _NUMBERED.search(words)):
            rest = _words(f"{words[: found.start()]} {words[found.end() :]}")
            return rest or {"p": NAME}.get(found[1], found[1] or ""), int(found[2])
        return words, None

    def write_template(self, path: Path) -> None:
        game = self._game
        parts = [f"{part} points" for part in game.score_part_names]
        counts = [
            f"{name} count" if _words(name) in self._either else name
            for name in records.plain_columns(game)
        ]
        dealt = records.dealt_columns(game)
        parts = parts if len(parts) > 1 else []
        header = list(map(spoken, [GAME, SEAT, NAME, SCORE, RANK, *dealt, *parts, *counts, NOTES]))
        suffix = path.suffix.lower()
        require(suffix in (".csv", ".xlsx"), f"a sheet's name must end in .csv or .xlsx: {path}")
        if suffix == ".csv":
            write_new(path, to_csv(pd.DataFrame(columns=header)))
            return
        title = [say("template_title", game.title), say("template_cells")]
        title += [say("template_levels", name, game.statistic_columns[name]) for name in dealt]
        write_new(path, to_workbook({"playtests": Sheet(header, [], title)}))


def _words(heading: str) -> str:
    return tidy(re.sub(r"[-_#:.()/]", " ", heading))
