"""What TOML would misread, choke on or refuse obscurely, found before it is parsed."""

import re
import unicodedata

from meeple_sim.errors import NOT_UTF8, RulesError
from meeple_sim.rules.merging import MAX_DEPTH

MAX_ENTRIES = 20_000  # several times the largest shipped file; more would take seconds

# Each also ends where it is cut short, so that no text makes the search slow.
_TEXT_OR_COMMENT = re.compile(
    r'''"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z)'''
    r"""|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_DEPTH + 1}}}")
_LOOK_ALIKE = re.compile(r"[‘’‚‛“”„‟«»′″–—−\u200b\ufeff]|[^\S \t\n]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")  # the bytes that "surrogateescape" keeps
_POINT = re.compile(r"(?<![\w.])[1-9]\d{0,2}\.000(?![\w.])")
_COMMAS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3})+(?![\w.])")
_ALL_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}(?:,[1-9]\d?,\d{3})*")
_VALUES = re.compile(r"[-+\d,.\s]+")


class SlipError(RulesError):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def check_size(text: str) -> None:
    """Refuse what would take the parser seconds, or gigabytes."""
    bare = without_text(text)
    if found := _DEEP_KEY.search(bare):
        raise SlipError("a key is nested too deeply", _line(found))
    if sum(map(bare.count, "=,[.")) > MAX_ENTRIES:
        raise SlipError(f"has over {MAX_ENTRIES:,} entries")


def check_encoding(text: str) -> None:
    """Refuse bytes of some code page, which could be any letters. In a comment they do no harm."""
    meant = _TEXT_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else found[0], text)
    if found := _UNDECODED.search(meant):
        raise SlipError(NOT_UTF8, _line(found))


def check_numbers(text: str) -> None:
    """Refuse a number that may have been typed with a thousands separator."""
    bare = without_text(text)
    if found := _POINT.search(bare):
        whole = found[0].partition(".")[0]
        reason = f"{found[0]} is ambiguous; write {whole} or {whole}000"
        raise SlipError(reason, _line(found))
    for values in _VALUES.finditer(bare):
        listed = values[0].strip()
        # 100,200,300 is a plain list. Not so where other commas have a space, or all pair off.
        suspect = re.search(r",[ \t]+\d", listed) or _ALL_THOUSANDS.fullmatch(listed)
        if suspect and (found := _COMMAS.search(bare, *values.span())):
            one = found[0].replace(",", "")
            several = found[0].replace(",", ", ")
            reason = f"{found[0]} is ambiguous; write {one} for one number, or {several} for a list"
            raise SlipError(reason, _line(found))


def check_characters(text: str) -> None:
    """Refuse what a word processor puts in place of a quote, a space or a minus sign."""
    if found := _LOOK_ALIKE.search(without_text(text)):
        name = unicodedata.name(found[0], "control character").lower()
        reason = f"has a {name} (U+{ord(found[0]):04X}); retype it in a plain-text editor"
        raise SlipError(reason, _line(found))


def comments_by_line(text: str) -> dict[int, str]:
    comments = (found for found in _TEXT_OR_COMMENT.finditer(text) if found[0][0] == "#")
    return {_line(found): found[0][1:].removeprefix(" ").rstrip() for found in comments}


def without_text(text: str) -> str:
    """With a letter for each string and nothing for a comment, on the same lines."""
    return _TEXT_OR_COMMENT.sub(
        lambda found: "" if found[0][0] == "#" else "s" + "\n" * found[0].count("\n"), text
    )


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
