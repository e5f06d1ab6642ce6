"""The functions of a `Mechanism`, as kernels call them: each goes to the venue's own mechanism.

Kernels cannot hold functions as values, so each is a chain of tests, which the compiler inlines.
"""

from collections.abc import Callable
from typing import Any

from formaggio_sim.records import Rules, State
from formaggio_sim.venues.registry import MECHANISMS
from meeple_sim.kit import jit


@jit
def _nothing(rules: Rules, state: State, venue: int, *arguments: Any) -> None:
    pass


@jit
def _zero(rules: Rules, state: State, venue: int, *arguments: Any) -> int:
    return 0


def _case(number: int, own: Callable[..., Any], others: Callable[..., Any]) -> Callable[..., Any]:
    @jit
    def case(rules: Rules, state: State, venue: int, *arguments: Any) -> Any:
        if rules.venues[venue].mechanism == number:
            return own(rules, state, venue, *arguments)
        return others(rules, state, venue, *arguments)

    case.__qualname__ = f"{own.__name__}_{number}"  # machine code is linked by name
    return case


def _switch(field: str, default: Callable[..., Any]) -> Callable[..., Any]:
    chain = default
    for number, mechanism in enumerate(MECHANISMS.values()):
        if own := getattr(mechanism, field):
            chain = _case(number, own, chain)
    return chain


deal: Callable[..., None] = _switch("deal", _nothing)
after_cheese: Callable[..., None] = _switch("after_cheese", _nothing)
follow_ups: Callable[..., int] = _switch("follow_ups", _zero)
play_follow_up: Callable[..., None] = _switch("play_follow_up", _nothing)
score: Callable[..., int] = _switch("score", _zero)
observe: Callable[..., None] = _switch("observe", _nothing)
appraise: Callable[..., None] = _switch("appraise", _nothing)
appraise_follow_up: Callable[..., float] = _switch("appraise_follow_up", _zero)
outline: Callable[..., None] = _switch("outline", _nothing)
