"""Rules files and overrides, as people write them."""

import codecs
import dataclasses
import io
import re
import sys

import numpy as np
import pytest

import meeple_sim as ms
from experiments.cli import main
from experiments.store.documents import Document
from meeple_sim.rules.merging import merge
from meeple_sim.rules.reading import parse_assignments
from tests.support import GAMES
from tests.wager import WAGER

SHIPPED = ms.load_game("bombay").definition.rules_file.read_text(encoding="utf-8")
ACCENTED = "# Règles\n" + SHIPPED.replace("nagpur", "nágpur").replace(
    "start_rupees = 2", "start_rupees = 3"
)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "mine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ms.load_game("bombay", rules=path, **options)

    return load


def test_a_file_and_overrides_change_only_what_they_name(load):
    game = load(
        "palaces = 4\nstart_rupees = 1\n[markets.left]\nrupees = 0",
        overrides={"palaces": 3, "players.4.empire.1": 5},
    )
    changes = {
        "start_rupees": 1,
        "palaces": 3,
        "markets.left.rupees": 0,
        "players.4.empire": [8, 5, 2, 0],
    }
    assert game.rule_changes == changes
    assert game.rules["markets"]["left"] == {"action_points": 1, "rupees": 0}
    assert ms.load_game("bombay").rules["palaces"] == 5


@pytest.mark.parametrize("name", GAMES)
def test_the_shipped_file_and_the_resolved_rules_give_the_same_game(name):
    game = ms.load_game(name)
    assert ms.load_game(name, rules=game.definition.rules_file) == game
    assert ms.load_game(name, rules=game.rules) == game
    assert game.rule_changes == {}
    assert game.stand_ins


def test_a_table_is_removed_by_false_and_added_by_name():
    cards = {"cards": {"poet": {"value": 1}, "monk": {"value": 2}}}
    merged = merge(cards, {"cards.poet": False, "cards": {"nun": {"value": 3}}})
    assert merged == {"cards": {"monk": {"value": 2}, "nun": {"value": 3}}}
    assert "poet" in cards["cards"]


def test_an_edited_copy_of_the_whole_file_stands_as_written(tmp_path):
    text = ms.load_game("florence").definition.rules_file.read_text(encoding="utf-8")
    text = re.sub(
        r"\nparks = .*", "", text.replace("works = { works = 1 }", "works = { opera = 3 }")
    )
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    cards = ms.load_game("florence", rules=path).rules["bonus_cards"]
    assert (cards["works"], "parks" in cards) == ({"opera": 3}, False)
    path.write_text(text.replace("complete = true", ""), encoding="utf-8")
    cards = ms.load_game("florence", rules=path).rules["bonus_cards"]
    assert (cards["works"], "parks" in cards) == ({"works": 1, "opera": 3}, True)


def test_false_removes_one_term_but_only_clears_a_flag():
    overrides = {"prestige_cards.patron.at_least.works": False, "mirror_tiles": False}
    assert ms.load_game("florence", overrides=overrides).rule_changes == overrides
    with pytest.raises(ms.RulesError, match="'forest' is a new entry; the nearest is 'forests'"):
        ms.load_game("florence", overrides={"bonus_cards.forest": False})


@pytest.mark.parametrize(("comment", "code_page"), [("ťŹ", "cp1250"), ("ルール", "shift_jis")])
def test_comments_in_other_code_pages(load, comment, code_page):
    assert load(f"# {comment}\npalaces = 3".encode(code_page)).config.palaces == 3


@pytest.mark.parametrize(
    ("name", "code_page"),
    [("Москва", "cp1251"), ("nágpur", "cp1252"), ("Łódź", "cp1250"), ("東京表", "shift_jis")],
)
def test_a_name_in_a_code_page_is_refused_and_never_guessed(load, name, code_page):
    text = SHIPPED.replace('"nagpur"', "nagpur").replace("nagpur", f'"{name}"')
    assert f"move {name.lower()}" in load(text).action_names
    with pytest.raises(ms.RulesError, match=r"mine\.toml: line \d+: .*save the file as UTF-8"):
        load(text.encode(code_page))


def test_a_changed_stand_in_stays_one_until_its_origin_is_changed(load):
    assert "prestige" in load("prestige = [0, 1]").stand_ins
    assert (
        "prestige" not in load('prestige = [0, 1]\norigins.prestige.origin = "Published"').stand_ins
    )


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + ACCENTED.encode(),
        ACCENTED.replace("\n", "\r\n"),
        ACCENTED.replace("\n", "\r"),
        ACCENTED.encode("utf-16"),
        ACCENTED.encode("utf-16-le"),
        ACCENTED.encode("utf-16-be"),
        ACCENTED.encode("utf-32"),
        ACCENTED.replace('"nágpur"', '"na\u0301gpur"', 1),
        ACCENTED.replace('"nágpur"', '" NÁGPUR\u00a0"', 1).replace('"yellow",', '"Yellow ",', 1),
        ACCENTED.replace("start_rupees = 3", "Start_Rupees = 3.0").replace("[bag]", '[" Bag"]'),
        ACCENTED.replace("# Règles", "# Règles\u2028 et\x85 notes"),
    ],
    ids=lambda content: f"{len(content)} long",
)
def test_files_as_people_save_them(load, content):
    game = load(content)
    assert game == load(ACCENTED)
    assert game.config.start_rupees == 3
    assert "move nágpur" in game.action_names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("start_rupes = 3", "start_rupes: unknown key; the nearest is 'start_rupees'"),
        ("[markets.lfet]\nrupees = 3", "markets.lfet: unknown key; the nearest is 'left'"),
        ("palaces = 61", "palaces: must be from 0 to 60, not 61; the nearest is 60"),
        ("start_rupees = -1", "start_rupees: must be from 0 to 1000, not -1"),
        ("start_rupees = [2, 2, -1, 2]", "start_rupees.2: must be from 0 to 1000"),
        ("palaces = 2.5", "palaces: must be a valid integer, not 2.5"),
        ("palaces = true", "palaces: must be a number, not True"),
        ("palaces = nan", "palaces: must be a number, not nan"),
        ("bag = 3", "bag: must be a valid table, not 3"),
        ("bag = false", "bag: is missing"),
        ('palace_sites = "open"', "the nearest is 'open_country'"),
        ("palaces = 3\nPalaces = 4", "palaces: is given twice"),
        ("palaces = 3\npalaces 4", "line 2"),
        ("start_rupees.0 = 3", "start_rupees: is one number, so give the whole list"),
        ("bag.yellow = false", "bag.yellow: is missing"),
        ("format = 2", "format: this release reads format 1, not 2"),
        ('game = "chess"', "these rules are for 'chess', not bombay"),
        ('origins.raods.origin = "published"', "the nearest is 'roads'"),
        ("#" * 1_000_001, "over the limit of 1,000,000 bytes"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        (b"\x81\x8d", "line 1: is not UTF-8"),
        (
            '# \xe9\nbag = 3\norigins.roads.what = "#1 \xe9"'.encode("cp1252"),
            "line 3: is not UTF-8",
        ),
        ("palaces = 3".encode("utf-16")[:-1], "save the file as UTF-8"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_wrong_file_gets_its_name_the_key_and_the_cause(load, content, message):
    with pytest.raises(ms.RulesError, match=r"mine\.toml: ") as refusal:
        load(content)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_wrong_override_is_not_blamed_on_the_file(load):
    with pytest.raises(ms.RulesError, match=r"^rule palaces: must be"):
        load("start_rupees = 3", overrides={"palaces": -1})


def test_a_missing_file_names_the_nearest_preset():
    with pytest.raises(ms.RulesError, match="the nearest is 'open-country'"):
        ms.load_game("bombay", rules="open_contry")


def test_overrides_take_tuples_and_numpy_values():
    game = ms.load_game(
        "bombay",
        2,
        overrides={"start_rupees": np.array([1, 2]), "palaces": np.int8(3), "prestige": (0, 1)},
    )
    assert game.rule_changes == {"start_rupees": [1, 2], "palaces": 3, "prestige": [0, 1]}


def test_typed_values():
    typed = [
        "a=3",
        " B = 1,2 ",
        "c=[1, 2]",
        "d=open_country",
        "e=[red, blue]",
        "f=False",
        "g={x=1}",
        'h="1,2"',
    ]
    assert parse_assignments(typed) == {
        "a": 3,
        "b": [1, 2],
        "c": [1, 2],
        "d": "open_country",
        "e": ["red", "blue"],
        "f": False,
        "g": {"x": 1},
        "h": "1,2",
    }


@pytest.mark.parametrize("typed", [["palaces"], ["=3"], ["palaces="], ["a=1", "A=2"]])
def test_ambiguous_assignments_are_refused(typed):
    with pytest.raises(ms.RulesError, match=r"key=value|twice"):
        parse_assignments(typed)


def test_printed_rules_keep_their_letters_in_a_pipe_with_a_code_page(tmp_path, monkeypatch):
    (path := tmp_path / "rules.toml").write_text(ACCENTED, encoding="utf-8")
    definition = dataclasses.replace(WAGER, rules_file=path)
    monkeypatch.setattr(sys.modules[__name__], "MINE", definition, raising=False)
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["rules", f"{__name__}:MINE"]) == 0
    pipe.flush()
    assert pipe.buffer.getvalue() == path.read_bytes()


def test_a_json_file_in_a_code_page_is_refused_likewise():
    with pytest.raises(ms.MeepleError, match=r"game\.json: .*save the file as UTF-8"):
        Document.parse('{"format": 1, "name": "Москва"}'.encode("cp1251"), "game.json")
