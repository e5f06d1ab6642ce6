"""The manual's examples run, its commands parse, its links lead somewhere, and it omits no name."""

import importlib
import inspect
import re
import shlex

import pytest
import typer
from markdown_it import MarkdownIt

from experiments.cli import app
from experiments.options import read_overrides
from meeple_sim import list_games, load_game
from meeple_sim.agent.specs import hold_spec
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
PUBLIC = re.findall(r"automodule:: (\S+)", (ROOT / "docs/reference.rst").read_text("utf-8"))
EXTRAS = ("sb3_contrib", "pyspiel", "train(", "tune(")
LINK = re.compile(r'(?:\]\(|src=")(?!https?:)([\w./-]*)(?:#([^)]+))?[)"]')
COMMANDS = typer.main.get_command(app).commands


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def examples():
    for page in PAGES:
        for number, code in enumerate(blocks(page, "python"), 1):
            needs_extra = any(name in code for name in EXTRAS) and 'agent="expert"' not in code
            marks = [pytest.mark.extras] * needs_extra
            yield pytest.param(code, id=f"{page.stem}-{number}", marks=marks)


@pytest.mark.parametrize("code", list(examples()))
def test_an_example_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})


def commands(page):
    """The arguments of each `meeple` command, in a block of shell or within a sentence."""
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    for line in [*lines, *re.findall(r"`(meeple [^`]+)`", page.read_text("utf-8"))]:
        if line.startswith("meeple "):
            words = shlex.split(re.split(" > | && ", line)[0], comments=True)
            yield ["1" if word == "N" else word for word in words[1:]]


def check_command(arguments):
    """Parses it, and loads its game, rules and agents, unless they are the reader's own."""
    name, *rest = arguments
    if name == "--version":
        return
    command = COMMANDS[name]
    if not rest:  # it is only mentioned
        return
    given = command.make_context(name, rest).params
    if name == "train":  # whose agent is a kind of learner, and no spec
        del given["agent"]
    for value in given.get("agent"), given.get("agents"):
        for spec in [value] if isinstance(value, str) else value or []:
            if not re.match(r"[A-Z]+$|[\w.]+:[A-Z]|.*path=runs", spec):
                hold_spec(spec)
    rules = given.get("rules")
    if given.get("game") in list_games() and "." not in (rules or ""):
        changes = read_overrides(given.get("overrides") or [])
        load_game(given["game"], rules=rules, overrides=changes)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_parse_and_name_what_exists(page):
    for arguments in commands(page):
        print(shlex.join(arguments))
        check_command(arguments)


@pytest.mark.parametrize(
    "fault", ["--gamez 5", "--games many", "--set palacez=3", "--agent mcts:simz=1", "--rules open"]
)
def test_a_wrong_command_would_be_caught(fault, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\nmeeple balance bombay \\\n    {fault}  # it's wrong\n```\n")
    (arguments,) = commands(page)
    with pytest.raises((typer.TyperException, ValueError)):
        check_command(arguments)


def anchors(page):
    """As a code host makes them of headings."""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    titles = [tokens[at + 1].content for at, it in enumerate(tokens) if it.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_is_in_the_reference(name):
    module = importlib.import_module(name)
    for each in module.__all__:
        value = getattr(module, each)
        if inspect.isfunction(value) or inspect.isclass(value):
            # A dataclass with no docstring is given its signature for one.
            assert value.__doc__ and not value.__doc__.startswith(f"{each}("), each
        else:
            assert f"    {each}: " in module.__doc__, each
