"""The comments of a TOML file, by the key that each is about. `tomllib` drops them."""

import re
from collections import defaultdict

from meeple_sim.errors import tidy
from meeple_sim.rules.slips import comments_by_line, without_text

Key = tuple[str, ...]

_KEY = re.compile(r"\s*(\[*)([^]=]+)")


def comments_of(text: str) -> dict[Key, list[str]]:
    """The lines above each key and beside it. Those that open the file are under the empty key."""
    comments = comments_by_line(text)
    found = defaultdict[Key, list[str]](list)
    waiting: list[str] = []
    table: Key = ()
    key: Key = ()
    depth = 0  # of brackets
    index = 0  # in a list that spans lines
    lines = zip(text.split("\n"), without_text(text).split("\n"), strict=True)
    for number, (line, bare) in enumerate(lines, 1):
        if number in comments:
            waiting.append(comments[number])
        if not bare.strip():
            if waiting and not key and not line.strip():
                found[()] += waiting
                waiting = []
            continue
        if not depth and (start := _KEY.match(line)):
            steps = tuple(tidy(step).strip("\"'") for step in start[2].split("."))
            table = steps if start[1] else table
            key = steps if start[1] else (*table, *steps)
            index = 0
        if waiting:
            found[(*key, str(index)) if depth else key] += waiting
            waiting = []
        for mark in bare:
            depth += (mark in "[{") - (mark in "]}")
            index += mark == "," and depth == 1
    return dict(found)
