"""The commit of meeple-sim that is running, for a paper to cite."""

import functools
import json
import os
import subprocess
import tomllib
from contextlib import suppress
from importlib import metadata
from pathlib import Path

PACKAGE = "meeple-sim"
_GIT_SECONDS = 10


@functools.cache
def running_commit() -> str | None:
    """Its hash, with ``-dirty`` if tracked files have changed; None if there is no telling."""
    return commit_of(Path(__file__).resolve().parents[1])


def commit_of(root: Path) -> str | None:
    """For the code whose packages lie in `root`."""
    return _of_checkout(root) or _of_install(root)


def _of_checkout(root: Path) -> str | None:
    """Git would otherwise look upwards, or where its variables point, and find another project."""
    with suppress(OSError, ValueError, LookupError, subprocess.SubprocessError):
        if (
            tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["name"]
            != PACKAGE
        ):
            return None
        where = [f"--git-dir={root / '.git'}", f"--work-tree={root}"]
        command = ["git", *where, "describe", "--always", "--dirty", "--abbrev=64", "--exclude=*"]
        plain = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        found = subprocess.run(
            command, capture_output=True, text=True, check=True, env=plain, timeout=_GIT_SECONDS
        )
        return found.stdout.strip()
    return None


def _of_install(root: Path) -> str | None:
    """What pip recorded, if it installed from a repository."""
    for installed in metadata.distributions(name=PACKAGE, path=[str(root)]):
        with suppress(ValueError, LookupError, TypeError):
            record = json.loads(installed.read_text("direct_url.json") or "{}")
            return str(record["vcs_info"]["commit_id"])
    return None
