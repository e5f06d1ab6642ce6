"""What a stored file notes of a game whose code is its user's, and how that game is found again.

Reading such a note never imports the module that it names.
"""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from meeple_sim import registry
from meeple_sim.agent.own_code import code_digest
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.features import declarations
from meeple_sim.engine.finding import address_of, dotted, how_to_supply, is_installed, supplied
from meeple_sim.engine.rewriting import package_of
from meeple_sim.engine.variants import additions_of
from meeple_sim.errors import MeepleError, listing, quote, tidy, unknown
from meeple_sim.game import Game
from meeple_sim.rules.key_order import key_order
from meeple_sim.rules.merging import differences
from meeple_sim.rules.rule_set import load_rules, parameters_of
from meeple_sim.rules.schema import Section

_DIGITS = 16
# Stored digests rest on this order, so a new function goes last.
_DIGESTED = (
    *("prepare", "reset", "to_move", "legal_actions", "apply", "score_parts", "observe"),
    *("tie_break", "determinize", "heuristic", "measure", "assess", "label", "count_hands"),
    *("annotate", "round", "give"),
)
_LISTED_CHANGES = 3


class GameCode(Section):
    address: str  # as ``module:NAME``; empty if no module held it
    digest: str  # which stands in for a version


def code_of(game: Game) -> GameCode | None:
    """None for an installed game with no house rule, whose version says what it plays."""
    digest = _digest(game.definition)
    return GameCode(address=address_of(game.definition), digest=digest) if digest else None


def was_edited(stored: GameCode | None, now: GameCode | None) -> bool:
    """A file from before there were digests is trusted."""
    return stored is not None and not (now and stored.digest == now.digest)


def edit_notice(name: str) -> str:
    return f"the code of {name}, a value that it reads, or Python has changed"


def stored_game(name: object, address: object = None, digest: str = "") -> "str | Definition":
    """The game that a file calls `name`, for `load_game`: installed, or supplied earlier."""
    known = supplied(str(name))
    if digest and (same := [each for each in known if digest == _digest(each)]):
        return same[0]
    if isinstance(name, str) and tidy(name) in registry.list_games():
        return name
    if known:
        return known[0]
    if address is None:
        raise MeepleError(unknown("game", name, registry.list_games()))
    raise MeepleError(
        f"the game {quote(name)} is not installed, and a file imports nothing by itself; "
        + how_to_supply(address)
    )


def require_plays(subject: str, name: str, code: GameCode | None, game: Game) -> None:
    """Weights for a game also play its variants, as they do under other numbers."""
    if name not in (each.name for each in game.definition.lineage):
        hint = f"; {how_to_supply(code.address)}" if code else ""
        raise MeepleError(f"{subject} {quote(name)}, not {game.name}{hint}")


def training_mismatch(
    name: str, code: GameCode | None, rules: Mapping[str, Any], players: Sequence[int], game: Game
) -> str:
    """What weights with this record were trained for, if it is not `game`; else empty."""
    if name != game.name:
        return f"{name}, not its variant {game.name}"
    # Once a game is installed, its version speaks for its code.
    if (now := code_of(game)) and was_edited(code, now):
        return f"other code of {game.name}"
    trained = load_rules(game.definition.rulebook, rules)
    if trained.edition != game.edition:
        return f"edition {trained.edition}, not {game.edition}"
    if game.players not in players:
        return f"{listing(players)} players, not {game.players}"
    learnt = trained.config(game.players)
    changed = list(differences(parameters_of(learnt), game.parameters))
    if not changed and key_order(learnt, {}) != key_order(game.config, {}):
        return "rules that list their entries in another order"
    more = ", ..." if len(changed) > _LISTED_CHANGES else ""
    return f"other rules ({listing(changed[:_LISTED_CHANGES])}{more})" if changed else ""


@functools.cache
def _digest(definition: Definition) -> str:
    """An installed parent is a library: its version says what it plays, however it is written."""
    root = definition.lineage[-1]
    libraries = [package_of(root.apply)] if is_installed(root) else []
    parts: list[str] = []
    if not is_installed(root):
        parts += map(code_digest, filter(None, map(root.parts.get, _DIGESTED)))
        for record in (root.analysts.statistics, root.analysts.figures):
            for declared in declarations(record).values():
                parts.append(code_digest(declared) if callable(declared) else repr(declared))
    replaced = definition.house_rules.items()
    parts += sorted(dotted(old) + code_digest(new, libraries) for old, new in replaced)
    if added := additions_of(definition):
        parts.append(repr(added))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_DIGITS] if parts else ""
