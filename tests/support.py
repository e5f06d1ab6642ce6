"""Helpers that the tests of every game share."""

import json
import os
import random
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import meeple_sim as ms
from agents import make_agent
from meeple_sim.rules.rule_set import HEADER_KEYS

ROOT = Path(__file__).parent.parent
GAMES = [name for name in ms.list_games() if (ROOT / f"{name}_sim").is_dir()]  # not the example
TWIN_BOARDS = ROOT / "examples" / "twin-boards.toml"
STORED = ROOT / "tests" / "stored"  # written by releases, and never rewritten


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.sources = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def editions(name):
    return list(ms.load_game(name).definition.rulebook.editions)


def load_edition(name, edition, players=None, **overrides):
    return ms.load_game(name, players, overrides={"edition": edition, **overrides})


def player_counts(name, edition=None):
    return list(ms.load_game(name, overrides=edition and {"edition": edition}).player_counts)


def tables(name):
    """Every (edition, players) of a game."""
    return [(edition, n) for edition in editions(name) for n in player_counts(name, edition)]


def legal(state, seat=None):
    """The names of the legal actions."""
    return {state.game.action_name(action) for action in state.legal_actions(seat)}


def play(state, *actions, seat=None):
    for action in actions:
        state.apply(action, seat)
    return state


def moves(state, seed=0, randomness=0.15):
    """Play to the end, mostly by the heuristic. Yields each (seat, action) before it is played."""
    agent = make_agent("heuristic", state.game, seed)
    rng = random.Random(seed)
    while not state.is_terminal:
        seat = state.current_player
        stray = rng.random() < randomness
        action = rng.choice(state.legal_actions()) if stray else agent.act(state)
        yield seat, action
        state.apply(action)


def changes_play(name, overrides, players=None, base=None, deals=60):
    """Whether the same moves ever meet other legal actions or scores under `overrides`.

    Observations and the heuristic's opinions do not count: they could change while play does not.
    """
    before = ms.load_game(name, players, overrides=base)
    after = ms.load_game(name, players, overrides={**(base or {}), **overrides})
    for deal in range(deals):
        old, new = before.new_state(deal), after.new_state(deal)
        for _, action in moves(old, deal):
            if (old.to_move, legal(old)) != (new.to_move, legal(new)):
                return True
            new.apply(before.action_name(action))
        if not new.is_terminal or [*old.scores(), *old.ranks()] != [*new.scores(), *new.ranks()]:
            return True
    return False


def parameters(game):
    """Every value in the rules, by dotted key. A list counts as one."""

    def leaves(table, prefix):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    rules = {key: value for key, value in game.rules.items() if key not in HEADER_KEYS}
    return dict(leaves(rules, ""))


def sorted_keys(value):
    """As ``jq -S`` leaves JSON."""
    return json.loads(json.dumps(value, sort_keys=True))


def backwards(value):
    return json.loads(json.dumps(value), object_pairs_hook=lambda pairs: dict(reversed(pairs)))


def start_python(*arguments, cwd=ROOT, **environment):
    """Start a fresh interpreter with these extra environment variables."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """Wait for a process to succeed, and return its standard output and error."""
    output, errors = process.communicate(timeout=600)
    assert process.returncode == 0, errors
    return output, errors


def run_python(*arguments, **options):
    return finish(start_python(*arguments, **options))
