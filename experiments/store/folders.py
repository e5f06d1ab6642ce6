"""How a job takes its folder: one writer at a time, and never over another job's files."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

from experiments.store.documents import Document
from experiments.store.locks import lock_folder
from meeple_sim import Game, MeepleError, RulesError
from meeple_sim.engine.finding import how_to_supply
from meeple_sim.errors import quote, require
from meeple_sim.files import user_path, write_atomically
from meeple_sim.provenance import edit_notice, was_edited
from meeple_sim.rules.key_order import KEY_ORDER
from meeple_sim.rules.merging import differences

Folder = str | os.PathLike[str]
_LISTED_DIFFERENCES = 5


class OtherSettingsError(MeepleError):
    """A folder holds another job than the one that is to resume there."""


class Recipe(Document):
    """The file that holds whatever decides a job's results. Only the same job may resume."""

    FILE: ClassVar[str]

    def identity(self) -> dict[str, Any]:
        apart = dict.fromkeys(("format", "package_version", "commit", "game_code"), True)
        return self.model_dump(exclude={**apart, "rules": {"origins", KEY_ORDER}})

    def read_by(self, game: Game) -> Self:
        """With any rules as this release loads them, so that a key that it added is no change."""
        fields = dict(self)
        if "rules" not in fields or fields["game"] != game.name:
            return self
        return self.model_copy(update={"rules": game.read_rules(fields["rules"])})

    def differences_from(self, stored: Self) -> list[str]:
        then = stored.identity()
        now = self.identity()
        before = differences(now, then)
        told = [
            f"{key} is {quote(new)}, was {quote(before.get(key))}"
            for key, new in differences(then, now).items()
        ]
        if not told and self._key_order() != stored._key_order():
            return ["the rules list their entries in another order, which numbers the actions"]
        return told

    def _key_order(self) -> object:
        return dict(self).get("rules", {}).get(KEY_ORDER)

    def resumes(self, folder: Path, game: Game) -> bool:
        """Whether this job was begun in `folder`. It raises if another was."""
        if begun := (folder / self.FILE).exists():
            try:
                stored = self.read(folder / self.FILE).read_by(game)
            except RulesError as error:
                raise MeepleError(f"{folder / self.FILE}: {error}") from None
            if told := self._other_code(stored) or self.differences_from(stored):
                listed = "; ".join(told[:_LISTED_DIFFERENCES])
                raise OtherSettingsError(f"cannot resume {folder} with other settings: {listed}")
        return begun

    def _other_code(self, stored: Self) -> list[str]:
        then = dict(stored)
        now = dict(self)
        if not was_edited(code := then.get("game_code"), now.get("game_code")):
            return []
        if code and then["game"] != now["game"]:
            other = f"game is {quote(now['game'])}, was {quote(then['game'])}"
            return [other, how_to_supply(code.address)]
        return [edit_notice(now["game"])]


@contextlib.contextmanager
def claim(
    folder: Path, recipe: Recipe, reserved: Iterable[str], resume: bool, game: Game
) -> Iterator[None]:
    """Lock `folder`, and begin or resume the job there. A new one must find no `reserved` name."""
    with lock_folder(folder):
        if not (resume and recipe.resumes(folder, game)):
            if taken := [name for name in (recipe.FILE, *reserved) if (folder / name).exists()]:
                raise MeepleError(
                    f"{folder} already holds {taken[0]}; resume the command that wrote it, "
                    f"or choose another folder such as {unused_folder(folder.absolute())}"
                )
            write_atomically(folder / recipe.FILE, recipe.to_json())
        yield


def required_folder(out: Folder) -> Path:
    require(isinstance(out, str | os.PathLike), f"out must name a folder, not {quote(out)}")
    return user_path(out)


def optional_folder(out: Folder | None, resume: bool) -> Path | None:
    require(out is not None or not resume, "to resume, name the run's folder with --out")
    return None if out is None else user_path(out)


@contextlib.contextmanager
def given_or_new(out: Folder | None, resume: bool, usual: Path) -> Iterator[Path]:
    """`out`; or an `unused_folder`, made at once so that no other job takes it too.

    That one is removed if it stays empty.
    """
    if given := optional_folder(out, resume):
        yield given
        return
    made = [parent for parent in usual.parents if not parent.exists()]
    while True:
        try:
            (folder := unused_folder(usual)).mkdir(parents=True)
            break
        except FileExistsError:
            if not folder.exists():  # so it is a parent that is no folder
                raise
    try:
        yield folder
    finally:
        with contextlib.suppress(OSError):
            for empty in (folder, *made):
                empty.rmdir()


def unused_folder(folder: Path) -> Path:
    """`folder`, or if it exists the first of ``folder-2``, ``folder-3`` ... that does not."""
    numbered = (Path(f"{folder}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], numbered) if not path.exists())
