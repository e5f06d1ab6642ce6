from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

import meeple_sim as ms
from tests.support import GAMES


@pytest.mark.parametrize("name", GAMES)
def test_it_pictures_the_table_as_dealt(meeple, name):
    status, output, _ = meeple(f"draw {name} --players 3 --seed 7")
    assert (status, output) == (0, f"Picture: {name}.svg\n")
    picture = Path(f"{name}.svg").read_text(encoding="utf-8")
    assert ms.load_game(name, 3).new_state(7).to_svg() in picture
    assert ElementTree.fromstring(picture).tag.endswith("svg")


def test_it_follows_the_rules_and_redraws_its_own_picture(meeple):
    Path("mine.toml").write_text("start_rupees = 41\n")
    for flags, purse in (
        ("--rules mine.toml", ">41<"),
        ("--set start_rupees=77", ">77<"),
    ):
        assert meeple(f"draw bombay {flags} --out new/map.svg")[0] == 0
        assert purse in Path("new/map.svg").read_text(encoding="utf-8")


def test_the_extension_chooses_png(meeple):
    assert [meeple("draw bombay --out map.PNG")[0] for _ in range(2)] == [0, 0]
    with Image.open("map.PNG") as image:
        assert (image.format, image.width) == ("PNG", 2124)
        assert len(image.getcolors(10**6)) > 10


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out new/map.pdf", "must end in .svg or .png"),
        ("--out new/map.svg --players 9", "players for Bombay"),
        ("--out new/map.svg --seed -1", "seed"),
        ("--out new/map.svg --set palases=1", "palaces"),
        ("--out mine.svg", "is not a picture that this command drew"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(meeple, flags, cause):
    Path("mine.svg").write_text("<svg/>")
    status, _, errors = meeple(f"draw bombay {flags}")
    assert (status, len(errors.splitlines())) == (2, 1)
    assert cause in errors
    assert [path.read_text() for path in Path().iterdir()] == ["<svg/>"]
