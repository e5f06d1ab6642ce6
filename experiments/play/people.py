"""Who sits where, and what everyone is called."""

import unicodedata
from collections.abc import Mapping, Sequence

from meeple_sim.engine.guide import YOU
from meeple_sim.errors import checked_int, quote, require, tidy
from meeple_sim.rules.schema import Section

MAX_NAME = 24  # characters
# For agents, and for people who give none. Their initials differ, to mark their pieces.
_SPARE_NAMES = ("Ada", "Bruno", "Cleo", "Dario", "Elif", "Farid", "Greta", "Hugo")
_UNPRINTABLE = ("Cc", "Cs", "Zl", "Zp")  # Unicode's controls, surrogates and line breaks


class Person(Section):
    seat: int
    name: str = ""


def by_seat(people: Sequence[Person]) -> dict[int, str]:
    names = {person.seat: person.name for person in people}
    require(len(names) == len(people), "two people have one seat")
    return names


def seat_people(given: Mapping[int, str], players: int) -> dict[int, str]:
    """Checked and trimmed names, in the order of their seats. An empty one was not given."""
    require(bool(given), "a game needs a person in at least one seat")
    people = {
        checked_int("seat", seat, 0, players - 1): _checked_name(given[seat])
        for seat in sorted(given)
    }
    taken = [tidy(name) for name in people.values() if name]
    for name in filter(None, people.values()):
        require(taken.count(tidy(name)) == 1, f"two people are called {quote(name)}")
    return people


def player_names(people: Mapping[int, str], players: int) -> list[str]:
    """By seat. A person who is alone at the screen is "You"."""
    named = dict.fromkeys(people, YOU) if len(people) == 1 else people
    initials = {name[:1].upper() for name in named.values()}
    spare = (name for name in _SPARE_NAMES if name[0] not in initials)
    return [named.get(seat) or next(spare) for seat in range(players)]


def _checked_name(typed: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    require(len(name) <= MAX_NAME, f"a name has up to {MAX_NAME} letters, and {quote(name)} more")
    prints = not any(unicodedata.category(letter) in _UNPRINTABLE for letter in name)
    require(prints, f"the name {quote(name)} holds a character that cannot be shown")
    return name
