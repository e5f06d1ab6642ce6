"""A game's whole rules as a file to edit: TOML, or a workbook."""

from pathlib import Path
from typing import Any

import tomli_w

from meeple_sim.rules.comments import comments_of
from meeple_sim.rules.editions import Rulebook
from meeple_sim.rules.key_order import KEY_ORDER
from meeple_sim.rules.reading import read_text
from meeple_sim.rules.rule_set import load_rules, locate
from meeple_sim.rules.workbook_layout import rules_workbook
from meeple_sim.sheets.reading import is_workbook


def as_toml(book: Rulebook, edition: int | None, source: str | None = None) -> bytes:
    """The shipped file; or, without comments, the rules of a variant, a preset or a file."""
    document = _whole(book, edition, source)
    if source is None and not book.house_changes:
        return book.files[int(document["edition"]) - 1].read_bytes()
    return tomli_w.dumps(document).encode()


def as_workbook(book: Rulebook, edition: int | None, source: str | None = None) -> bytes:
    """With the comments of the shipped file, and over them those of a TOML `source`."""
    document = _whole(book, edition, source)
    files: list[Path] = [book.files[document["edition"] - 1]]
    if source is not None and not is_workbook(own := locate(book, source)):
        files.append(own)
    comments = {key: said for path in files for key, said in comments_of(read_text(path)).items()}
    return rules_workbook(document, comments)


def _whole(book: Rulebook, edition: int | None, source: str | None) -> dict[str, Any]:
    if source is None:
        edition = book.editions[-1] if edition is None else book.checked_edition(edition)
        header = {"format": None, "game": None, "edition": edition, "complete": True}
        return header | book.shipped(edition) | {"complete": True}
    document = load_rules(book, source, None if edition is None else {"edition": edition}).to_dict()
    document.pop(KEY_ORDER, None)  # both kinds of file keep their order
    for origin in document["origins"].values():
        if not origin["what"]:
            del origin["what"]
    return document
