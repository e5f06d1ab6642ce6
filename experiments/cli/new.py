"""``meeple new``: a small working game, as a package to turn into one's own."""

import importlib.util
import keyword
import re
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

_NAME = re.compile(r"[a-z]([a-z0-9_]{0,38}[a-z0-9])?")
_PLACEHOLDER = re.compile("my_game|MY_GAME|My Game")  # as the templates spell the name
_TESTS = "tests"


def new(name: Annotated[str, typer.Argument(help="Such as my_game.", metavar="NAME")]) -> None:
    """Write a small working game in a new folder, to turn into your own."""
    _check_name(name)
    spellings = {
        "my_game": name,
        "MY_GAME": name.upper(),
        "My Game": name.replace("_", " ").title(),
    }
    folder = Path(name)
    folder.mkdir()
    package = [folder / name / file for file in ("__init__.py", "game.py", "rules.toml")]
    for path in [folder / "pyproject.toml", *package, folder / _TESTS / "test_game.py"]:
        text = _template(path.name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(_PLACEHOLDER.sub(lambda found: spellings[found[0]], text), encoding="utf-8")
    address = f"{name}.game:{name.upper()}"
    print(
        f"Wrote {folder}. The game is in {package[1]}, and its numbers are in rules.toml. Next:\n"
    )
    print(f"  cd {folder}")
    for command in ("check", "play", "balance"):
        print(f"  meeple {command} {address}")
    print(f"\nAfter `pip install -e .` there, its name is just {name}, in any folder.")


def _template(file: str) -> str:
    return (resources.files(__package__) / "starter" / f"{file}.template").read_text("utf-8")


def _check_name(name: str) -> None:
    from meeple_sim import list_games
    from meeple_sim.errors import quote, require

    require(
        bool(_NAME.fullmatch(name)) and not keyword.iskeyword(name),
        f"{quote(name)} cannot name a Python package: use up to 40 lower-case letters, digits and "
        "'_', as in my_game, and no word that Python reserves",
    )
    is_there = Path(name).exists() or Path(name).is_symlink()
    require(
        not is_there, f"{name} is here already, and nothing is overwritten; choose another name"
    )
    require(name not in list_games(), f"an installed game is called {name}; choose another name")
    is_module = name == _TESTS or importlib.util.find_spec(name) is not None
    require(not is_module, f"a Python module is called {name}; choose another name")
    # The definition's name must not hide one of the game's own constants.
    constants = re.findall(r"\b[A-Z_]{2,}\b", _template("game.py"))
    is_constant = name != "my_game" and name.upper() in constants
    require(not is_constant, f"the game's code uses {name.upper()} already; choose another name")
