"""A score sheet as people keep it is read like a clean one, or refused at its cell."""

import openpyxl
import pytest

from experiments.questions.playtests.headings import Headings
from experiments.questions.playtests.score_sheet import read_score_sheet
from meeple_sim import MeepleError, load_game

CLEAN = """game,seat,player,score
1,1,Ann,20
1,2,Zoë,25
2,1,Zoë,18
2,2,Ann,30
2,3,Cy,30
"""
MEANT = [[(0, "Ann", 20), (1, "Zoë", 25)], [(0, "Zoë", 18), (1, "Ann", 30), (2, "Cy", 30)]]


@pytest.fixture
def read(tmp_path):
    def read(text, game="bombay", encoding="utf-8"):
        (path := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return read_score_sheet(path, load_game(game))

    return read


def seats(playtests):
    return [
        [(person.seat, person.name, person.numbers.get("score")) for person in game.people]
        for game in playtests.games
    ]


FORMS = {
    "clean": CLEAN,
    "title": f"Our playtests, spring\nScore sheet\n\n{CLEAN}\n,,,\nKept by Ann\n",
    "semicolons": CLEAN.replace(",", ";").replace(";25", ";25,0").replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t").replace("game", "Game #").replace("score", " TOTAL "),
    "totals": f"{CLEAN}Total,,,123\nAverage,,,24.6\n",
    "other keyboards": CLEAN.replace("ë", "e\u0308").replace("1,1,Ann,20", "１,1,Ann,２０"),
    "bare totals": f"{CLEAN},,,123\n",
    "header again": CLEAN.replace("2,1,", "game,seat,player,score\n2,1,"),
    "merged": "game,seat,name,points\nA,1st,Ann,20\n,2nd,Zoë,25\nB,1,Zoë,18\n,2,Ann,30\n,3,Cy,30",
    "above": "game,seat,name,score\nA\n,1,Ann,20\n,2,Zoë,25\nB\n,1,Zoë,18\n,2,Ann,30\n,3,Cy,30",
    "sorted": "game,seat,name,score\n1,0,Ann,20\n2,1,Ann,30\n2,2,Cy,30\n1,1,Zoë,25\n2,0,Zoë,18",
    "wide": "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3\n"
    "Ann,20,Zoë,25\nZoë,18,Ann,30,Cy,30",
    "wide by seat": "seat 1,seat 1 score,seat 2,seat 2 score,seat 3,seat 3 score,total\n"
    "Ann,20,Zoë,25,,,45\nZoë,18,Ann,30,Cy,30,78",
    "wide with seats": "p1,p1 seat,p1 score,p2,p2 seat,p2 score,p3,p3 seat,p3 score\n"
    "Zoë,2,25,Ann,1,20\nCy,3,30,Ann,2,30,Zoë,1,18",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_games(form, read):
    assert seats(read(FORMS[form])) == MEANT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_excels_encodings_are_read(encoding, read):
    assert seats(read(CLEAN, encoding=encoding)) == MEANT


def test_a_code_page_is_refused_where_it_matters(read):
    with pytest.raises(MeepleError, match=r"sheet\.csv: cell C3: is not UTF-8"):
        read(CLEAN, encoding="cp1252")


def test_a_row_may_hold_only_the_scores(read):
    found = read("date,seat 1,seat 2,seat 3,total\n3 May,20,25,,45\n4 May,18,?,30,48\n")
    assert seats(found) == [[(0, "", 20), (1, "", 25)], [(0, "", 18), (2, "", 30)]]
    assert [(game.players, game.wins) for game in found.games] == [(2, [0, 1]), (3, [])]


def test_a_tie_splits_the_win_unless_ranks_decide(read):
    found = read("game,score,place\n1,9,\n1,9,\n2,9,2nd\n2,9,1st\n")
    assert [game.wins for game in found.games] == [[0.5, 0.5], [0, 1]]


def test_blank_parts_follow_from_the_score_where_they_can(read):
    header = "game,score,rupees,Empire points,score_prestige\n"
    found = read(f"{header}1,20,12,,4\n1,15,15,,\n1,,1,2,3\n1,20,12,,\n1,9,1,1,1\n")
    names = ("score", "score_rupees", "score_empire", "score_prestige")
    rows = [tuple(map(person.numbers.get, names)) for person in found.games[0].people]
    assert rows[:4] == [(20, 12, 4, 4), (15, 15, 0, 0), (6, 1, 2, 3), (20, 12, None, None)]
    assert "do not add up to 1 score, first in cell B6" in found.notes[0]


def test_boards_and_statistics_are_read_and_other_columns_are_named(read):
    header = "game,score,board,Rotation place,orders points,orders,parlors\n"
    found = read(f"{header}1,70,Board 2,FRUIT,10,6,1\n1,60,4.0,,,,\n", "formaggio")
    first, second = found.games[0].people
    assert first.numbers == {"score": 70, "score_orders": 10, "orders": 6}
    assert first.levels == {"board": "2", "start_resource": "fruit"}
    assert second.levels == {"board": "4"}
    assert "'parlors'" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Ann,Bob\n1,2", "has no header with the columns 'game' and 'score'"),
        ("seat,score\n1,2", "cell A1: this header needs a column 'game'"),
        ("game,score\n", "has no game with a score"),
        ("game,score,points\n1,2,3", "cell C1: is a second column for score"),
        ("game,score,orders\n1,2,3", "cell C1: 'orders' may be the points for orders or their"),
        ("game,score\n1,2O", "cell B2: must be a whole number or blank, not '2O'"),
        ("game,score\n1,1.234", "cell B2: 1.234 is ambiguous"),
        ("game,score,board\n1,2,9", "cell C2: '9' is no board"),
        ("game,seat,score\n1,1,5\n1,1,6", "cell B3: game '1' has seat 1 twice"),
        ("game,seat,score\n1,1,5\n1,2,6\n,,4", "cell C4: is in a row that names no game"),
        ("game,seat,score\nl,1,5\n1,2,6", "cell B3: game '1' has 1 row for 2 seats"),
        ("game,players,score\n1,1,5\n1,1,6", "cell B2: game '1' has more seats than 1"),
        ("game,score" + "\n1,5" * 5, "cell B2: game '1' has 5 players, and Formaggio takes 1 to 4"),
        ("game,score" + "".join(f"\n{n},5" for n in range(2001)), "limit of 2,000 games"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_wrong_or_ambiguous_is_named(text, told, read):
    with pytest.raises(MeepleError) as caught:
        read(text, "formaggio")
    assert told in str(caught.value)


@pytest.mark.parametrize("name", ["bombay", "florence", "formaggio"])
def test_every_column_of_the_template_is_read(name, tmp_path):
    game = load_game(name, 2)
    Headings(game).write_template(path := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(path)
    header = list(book.active.values)[-1]
    for seat in (1, 2):
        typed = {"seat": seat, "score": len(game.score_part_names), "player": 7}
        typed |= {"start venue": "banca", "start resource": "fruit"}
        book.active.append([typed.get(heading, 1) for heading in header])
    book.save(path)
    found = read_score_sheet(path, game)
    person = found.games[0].people[1]
    assert (found.notes, person.seat, person.name) == ([], 1, "7")
    assert len(person.numbers) + len(person.levels) == len(header) - 5
    with pytest.raises(MeepleError, match="exists"):
        Headings(game).write_template(path)
