"""Reads score sheets, with a row for each person or a row for each game."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from experiments.questions.playtests import records
from experiments.questions.playtests.headings import (
    GAME,
    NAME,
    PLAYERS,
    RANK,
    SEAT,
    Header,
    Headings,
    say,
)
from experiments.questions.playtests.records import (
    MAX_GAMES,
    PERSON,
    SCORE,
    Person,
    Playtest,
    Playtests,
)
from experiments.report.wording import spoken
from meeple_sim import Game, MeepleError
from meeple_sim.errors import quote, require, suggest
from meeple_sim.sheets.cells import Cell, Row, Table
from meeple_sim.sheets.reading import read_tables

_LARGEST = 10**9
_UNKNOWN = ("", "-", "–", "—", "?", "n/a", "na", "#n/a", "nan", "null", "unknown")
_ORDINAL = re.compile(r"(?:seat ?|player ?|p)?(\d{1,2})(?:st|nd|rd|th|\.)?")


@dataclass(frozen=True)
class _Entry:
    """One person's cells in one game. Those that are unknown are left out."""

    first: Cell
    cells: Mapping[str, Cell]
    seat: int | None  # as the sheet numbers it
    blank: frozenset[str]  # the other columns that the sheet has
    has_own_row: bool


def read_score_sheet(path: Path, game: Game) -> Playtests:
    try:
        return _read(path, game)
    except MeepleError as error:
        raise MeepleError(f"{path}: {error}") from None


def _read(path: Path, game: Game) -> Playtests:
    headings = Headings(game)
    tables = read_tables(path, headings.is_header)
    require(bool(tables), say("no_header"))
    notes = []
    games: dict[str, list[_Entry]] = {}
    for table in tables:
        header = headings.read(table.header)
        prefix = f"{table.header.sheet}: " if len(tables) > 1 else ""
        for label, entry in _entries(table, header):
            games.setdefault(prefix + label, []).append(entry)
            require(len(games) <= MAX_GAMES, f"has over the limit of {MAX_GAMES:,} games")
        if header.unused:
            notes.append(say("unused", [quote(cell.content) for cell in header.unused]))
        if any(number is not None and SEAT not in own for number, own in header.by_person.items()):
            notes.append(say("numbers_are_seats"))
    if len(tables) > 1:
        notes.append(say("several_sheets", [quote(table.header.sheet) for table in tables]))
    first_seat = int(all(entry.seat != 0 for entries in games.values() for entry in entries))
    playtests = [_playtest(game, label, entries, first_seat) for label, entries in games.items()]
    playtests = [each for each in playtests if any(person.numbers for person in each.people)]
    require(bool(playtests), "has no game with a score")
    parts = records.part_columns(game)
    scores = [it.cells for own in games.values() for it in own if {SCORE, *parts} <= set(it.cells)]
    off = [own for own in scores if _whole(own[SCORE]) != sum(_whole(own[it]) for it in parts)]
    if off:
        notes.append(say("parts_are_off", len(off), off[0][SCORE].place))
    return Playtests(playtests, first_seat, list(dict.fromkeys(notes)))


def _entries(table: Table, header: Header) -> Iterator[tuple[str, _Entry]]:
    """Each with the label of its game."""
    is_long = None in header.by_person
    key = header.shared.get(GAME)
    if is_long and key is None:
        raise next(iter(table.header)).error(say("no_game_column"))
    label = ""
    for row in _without_totals(table.rows, header):
        named = "" if key is None else unicodedata.normalize("NFKC", row[key].word)
        # A blank goes on with the game above, as under merged cells.
        label = (named or label) if is_long else f"row {row.number}"
        for number, columns in header.by_person.items():
            known = {name: row[at] for name, at in columns.items() if _is_known(row[at])}
            if not known:
                continue
            first = next(iter(known.values()))
            is_nameless = {SEAT, NAME} & columns.keys() and not {SEAT, NAME} & known.keys()
            if is_long and not named and (not label or is_nameless):
                raise first.error("is in a row that names no game")
            if PLAYERS in header.shared and _is_known(count := row[header.shared[PLAYERS]]):
                known[PLAYERS] = count
            seat = None if SEAT in columns else number
            seat = _ordinal(known[SEAT]) if SEAT in known else seat
            blank = frozenset(columns.keys() - known.keys())
            yield label, _Entry(first, known, seat, blank, is_long)


def _without_totals(rows: Sequence[Row], header: Header) -> list[Row]:
    """A row of totals says so, or is the last and has no game, with the sum of the scores."""
    people = list(header.by_person.values())
    seats = [own[SEAT] for own in people if SEAT in own]

    def is_total(row: Row) -> bool:
        first = next(iter(row))
        return first.is_total and all(row[at].is_blank or at == first.column for at in seats)

    kept = [row for row in rows if not is_total(row)]
    labels = [header.shared.get(GAME), *seats, *(own.get(NAME) for own in people)]
    if len(kept) > 2 and all(at is None or kept[-1][at].is_blank for at in labels):
        scores = [
            [row[own[SCORE]].number() or 0 for row in kept if _is_known(row[own[SCORE]])]
            for own in people
            if SCORE in own and _is_known(kept[-1][own[SCORE]])
        ]
        if scores and all(own[-1] == sum(own[:-1]) for own in scores):
            kept.pop()
    return kept


def _playtest(game: Game, label: str, entries: Sequence[_Entry], first_seat: int) -> Playtest:
    people = [_person(game, entry, first_seat) for entry in entries]
    seats: list[int] = []
    for entry, person in zip(entries, people, strict=True):
        if person.seat is not None:
            if person.seat in seats:
                raise entry.first.error(f"game {quote(label)} has seat {entry.seat} twice")
            seats.append(person.seat)
    players = max(len(people), max(seats, default=0) + 1)
    for stated in (entry.cells[PLAYERS] for entry in entries if PLAYERS in entry.cells):
        if _whole(stated) < players:
            raise stated.error(f"game {quote(label)} has more seats than {stated.content}")
        players = _whole(stated)
    # A mistyped label would otherwise make two games of one.
    is_sure = not entries[0].has_own_row or any(PLAYERS in entry.cells for entry in entries)
    if len(people) < players and not is_sure:
        raise entries[0].first.error(say("lacks_rows", quote(label), len(people), players))
    if players not in (counts := game.player_counts):
        raise entries[0].first.error(say("wrong_count", quote(label), players, game.title, counts))
    people.sort(key=lambda person: players if person.seat is None else person.seat)
    return Playtest(label, (PERSON,) * players, people)


def _person(game: Game, entry: _Entry, first_seat: int) -> Person:
    cells = entry.cells
    parts = records.part_columns(game)
    dealt = [name for name in records.dealt_columns(game) if name in cells]
    others = {SEAT, NAME, RANK, PLAYERS, *dealt}
    numbers = {name: _whole(cell) for name, cell in cells.items() if name not in others}
    if set(parts) <= entry.blank | cells.keys():
        numbers |= _implied(numbers, parts)
    return Person(
        seat=None if entry.seat is None else entry.seat - first_seat,
        name=unicodedata.normalize("NFC", str(cells[NAME].value)) if NAME in cells else "",
        numbers=numbers,
        levels={name: _level(cells[name], name, game.statistic_columns[name]) for name in dealt},
        rank=_ordinal(cells[RANK]) if RANK in cells else None,
    )


def _implied(numbers: Mapping[str, int], parts: Sequence[str]) -> dict[str, int]:
    """The parts add up to the score, and people leave a part blank where it is zero."""
    known = [numbers[part] for part in parts if part in numbers]
    blank = [part for part in parts if part not in numbers]
    if SCORE not in numbers:
        return {} if blank else {SCORE: sum(known)}
    rest = numbers[SCORE] - sum(known)
    return dict.fromkeys(blank, rest) if known and (len(blank) == 1 or not rest) else {}


def _is_known(cell: Cell) -> bool:
    return not cell.is_blank and (cell.content == "" or cell.word not in _UNKNOWN)


def _whole(cell: Cell) -> int:
    number = cell.number()
    if not isinstance(number, int) or abs(number) > _LARGEST:
        raise cell.error(f"must be a whole number or blank, not {quote(cell.value)}")
    return number


def _ordinal(cell: Cell) -> int:
    found = _ORDINAL.fullmatch(cell.word)
    if (number := int(found[1]) if found else _whole(cell)) < 0:
        raise cell.error(f"cannot be {number}")
    return number


def _level(cell: Cell, name: str, levels: Sequence[str]) -> str:
    number = cell.number()
    typed = spoken(cell.word if number is None else str(number))
    for level in levels:
        if typed in (spoken(level), spoken(f"{name} {level}")):
            return level
    raise cell.error(f"{quote(cell.value)} is no {spoken(name)}; {suggest(typed, levels)}")
