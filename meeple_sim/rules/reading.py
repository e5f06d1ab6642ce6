"""Reads rules as people save and type them."""

import json
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from meeple_sim.errors import NOT_UTF8, MeepleError, RulesError, announce, quote, tidy
from meeple_sim.files import read_at_most
from meeple_sim.rules.slips import (
    SlipError,
    check_characters,
    check_encoding,
    check_numbers,
    check_size,
)

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path) -> str:
    try:
        content = read_at_most(path, MAX_FILE_BYTES, "a rules file")
    except MeepleError as error:
        raise RulesError(f"{path}: {error}") from None
    try:
        # UTF-8, or the UTF-16 that Windows PowerShell's `>` writes, told apart as in JSON.
        text = content.decode(json.detect_encoding(content), "surrogateescape")
    except UnicodeDecodeError:
        raise RulesError(f"{path}: {NOT_UTF8}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        document = _parse(text)
    except SlipError as slip:
        where = f"line {slip.line}: " if slip.line else ""
        raise RulesError(f"{path}: {where}{slip}") from None
    except (ValueError, RecursionError) as error:
        raise RulesError(f"{path}: is not valid TOML: {error}") from None
    if not document:
        announce(f"{path} sets nothing, so the defaults hold.")
    return document


def _parse(text: str) -> dict[str, Any]:
    check_size(text)
    check_encoding(text)
    check_numbers(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        check_characters(text)
        raise


def is_toml(value: str) -> bool:
    try:
        check_size(value)
        return len(tomllib.loads(f"value = {value}")) == 1
    except (ValueError, RecursionError):
        return False


def parse_value(text: str) -> Any:
    """A typed value as TOML would read it. Words need no quotes, nor simple lists brackets."""
    text = text.strip()
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if is_toml(text):
        return tomllib.loads(f"value = {text}")["value"]
    items = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    if (items != text or "," in text) and not set(items) & set("[]{}"):
        return [parse_value(item) for item in items.split(",")]
    return text


def write_value(value: object, bare: bool = True) -> str:
    """The text that `parse_value` reads back: TOML, with no quotes where words need none."""
    if isinstance(value, list):
        return f"[{', '.join(write_value(item, False) for item in value)}]"
    if isinstance(value, dict):
        items = (f"{write_value(key, False)} = {write_value(value[key], False)}" for key in value)
        return f"{{{', '.join(items)}}}"
    plain = isinstance(value, str) and parse_value(value) == value and value[:1] not in '"[{'
    return str(value) if plain and bare else json.dumps(value, ensure_ascii=False)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Overrides from ``key=value`` strings."""
    return {key: parse_typed(key, text) for key, text in split_assignments(assignments).items()}


def parse_typed(key: str, text: str) -> Any:
    """`parse_value`, for what a person typed under `key`."""
    try:
        check_numbers(text)
    except SlipError as slip:
        raise RulesError(f"{key}: {slip}") from None
    return parse_value(text)


def split_assignments(assignments: Iterable[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not (key and equals and value):
            raise RulesError(f"{quote(assignment)} must read key=value")
        if (key := tidy(key)) in texts:
            raise RulesError(f"{key}: is set twice")
        texts[key] = value
    return texts
