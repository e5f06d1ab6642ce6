"""Gifts: what a seat can be handed at the start of a round, to measure what it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

# What a game's `give` returns. After NOT_YET it is asked again before the next decision.
REFUSED, TAKEN, NOT_YET = range(3)

MONEY = "money"  # the kind of a sum


@dataclass(frozen=True)
class Gift:
    """Something that a seat can be handed, to measure its worth."""

    name: str  #: in lower case
    kind: str  #: in the plural, such as "bonus cards"
    thing: int  #: what `give` is passed, with the amount
    amount: int = 1  #: how many, or how much
    rounds: Sequence[int] = (1,)  #: in which it is tried unless one is named, from 1
    item: str = ""  #: as the game's events call it when it is bought with money
    secret: bool = False  #: the other seats cannot tell it from another of its kind
    #: Its holder can play on as without it, and do no worse. So a loss is the player's error.
    ignorable: bool = False


@dataclass(frozen=True)
class Gifts:
    """All that one rule set can give."""

    gifts: Sequence[Gift]  #: all but the sums of money
    peers: Sequence[str] = ()  #: kinds whose gifts should be about equally good, after their price
    currency: str = ""  #: in the plural
    sums: Sequence[Gift] = ()  #: rising amounts of it, which set the rate of exchange for points
    extra_steps: int = 0  #: the most decisions that one gift can add to `max_steps`


NOTHING = Gift("nothing", "nothing", thing=0, amount=0)
