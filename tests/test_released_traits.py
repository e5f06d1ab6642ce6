"""A released panel reads a game's first traits, so traits may only be appended."""

import hashlib

import pytest

import meeple_sim as ms

# From the headers of the panels of 0.1.0: how many traits they read, and a digest of the names.
RELEASED = [
    ("bombay", 146, "9ed83771052f5512"),
    ("florence", 176, "6fdaa873a9fd7516"),
    ("formaggio", 173, "95b8dd3aceec76f7"),
]


@pytest.mark.parametrize(("name", "count", "digest"), RELEASED)
def test_the_traits_of_a_released_panel_come_first(name, count, digest):
    first = " ".join(ms.load_game(name).trait_names[:count])
    assert hashlib.sha256(first.encode()).hexdigest().startswith(digest)
