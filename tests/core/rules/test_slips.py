"""What people type that TOML would misread, and names in any script."""

import pytest

import meeple_sim as ms
from meeple_sim.agent.specs import parse_spec
from meeple_sim.rules.reading import parse_assignments, read_toml
from meeple_sim.rules.schema import Name, Section, validate


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        return read_toml(path)

    return read


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[3,500, 3,500]", "3,500 is ambiguous; write 3500 for one number, or 3, 500 for a list"),
        ("[3,500,3,500]", "3,500 is ambiguous"),
        ("[900, 1,000]", "1,000 is ambiguous"),
        ("3,500", "3,500 is ambiguous"),
        ("4.000", "4.000 is ambiguous; write 4 or 4000"),
        ("[3500, 4.000]", "4.000 is ambiguous"),
    ],
)
def test_a_thousands_separator_is_never_guessed_at(read, value, message):
    with pytest.raises(ms.RulesError, match=f"mine.toml: line 2: {message}"):
        read(f"# 1,000 or 1.000\nstart_florins = {value}")
    with pytest.raises(ms.RulesError, match=f"start_florins: {message}"):
        parse_assignments([f"start_florins={value}"])


def test_nor_in_an_agents_options():
    with pytest.raises(ms.MeepleError, match=r"sims: 1\.000 is ambiguous"):
        parse_spec("mcts:sims=1.000")


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        ("[100,200,300]", [100, 200, 300]),
        ("[3500,3600, 300]", [3500, 3600, 300]),
        ("[0,100,200]", [0, 100, 200]),
        ("[3, 500]", [3, 500]),
        ("[1.414, 0.000, 4.0, 3_500]", [1.414, 0, 4, 3500]),
        ('"4.000, 3,500, “a” #"', "4.000, 3,500, “a” #"),
        ("'''it's\n4.000'''", "it's\n4.000"),
    ],
)
def test_what_is_plain_is_read(read, value, meant):
    assert read(f"key = {value}") == {"key": meant}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a = “open”", "left double quotation mark"),
        ("a = ‘open’", "left single quotation mark"),
        ("a\u00a0= 3", "no-break space"),
        ("a = −3", "minus sign"),
    ],
)
def test_a_word_processors_characters_are_named(read, line, cause):
    with pytest.raises(ms.RulesError, match=f"line 2: has a {cause}"):
        read(f'b = "it’s fine here" # and “here”\n{line}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"k{n} = 1\n" for n in range(70_000)), "has over 20,000 entries"),
        ("a." * 19_000 + "a = 1", "line 1: a key is nested too deeply"),
        ("[" + '"a" . ' * 19_000 + "a]", "line 1: a key is nested too deeply"),
    ],
    ids=["keys", "dots", "quoted"],
)
def test_a_huge_file_is_refused_before_it_is_parsed(read, text, message, monkeypatch):
    monkeypatch.delattr("tomllib.loads")
    with pytest.raises(ms.RulesError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["", "# palaces = 3\n"])
def test_an_empty_file_is_announced(read, text, caplog):
    assert read(text) == {}
    assert "mine.toml sets nothing" in caplog.text


class Site(Section):
    name: Name


@pytest.mark.parametrize("name", ["इंदौर", "กรุงเทพฯ", "தஞ்சாவூர்", "ශ්\u200dරී", "東京", "al·lot"])
def test_any_scripts_letters_and_marks_make_a_name(name):
    assert validate(Site, {"name": name}, {}).name == name


def test_either_apostrophe_names_the_same_site(tmp_path):
    text = ms.load_game("bombay").definition.rules_file.read_text(encoding="utf-8")
    text = text.replace('"nagpur"', '"King’s Road"').replace("nagpur", '"king\'s road"')
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    game = ms.load_game("bombay", rules=path)
    assert game.action_name(game.action_id("move King’s Road")) == "move king's road"


@pytest.mark.parametrize("name", ["a\x1b[2J", "a\u202eb", "\u0902a", "<b>"])
def test_controls_and_markup_make_none(name):
    with pytest.raises(ms.MeepleError, match="is no name"):
        validate(Site, {"name": name}, {})


def test_an_error_holds_no_control_character():
    with pytest.raises(ms.RulesError) as refusal:
        ms.load_game("bombay", overrides={"prestige.\x1b[2J\x9b": 1})
    assert str(refusal.value).isprintable() and r"prestige.\x1b[2j\x9b" in str(refusal.value)
