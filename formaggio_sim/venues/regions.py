"""The names of regions, for the mechanisms that have them."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Annotated

from formaggio_sim.records import MAX_REGIONS
from meeple_sim.kit import Name, sized

RegionNames = Annotated[list[Name], sized(1, MAX_REGIONS)]


def region_letters(regions: Sequence[str]) -> dict[str, str]:
    """The picture of a space has room for no more than a letter for each region."""
    short = all(len(region) == 1 for region in regions)
    return dict(zip(regions, regions if short else ascii_lowercase, strict=False))


def region_titles(regions: Sequence[str]) -> list[str]:
    """Each name, after its letter if that differs."""
    letters = region_letters(regions).items()
    return [name if name == letter else f"{letter} {name}" for name, letter in letters]
