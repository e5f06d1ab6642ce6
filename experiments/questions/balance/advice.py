"""What to try next: as a command where one can say it, and otherwise in words."""

import functools
import typing
from collections.abc import Mapping, Sequence

from experiments.questions.balance.answer import say
from experiments.questions.balance.options import BalanceOptions
from experiments.questions.balance.result import Study
from experiments.questions.shared import verdicts
from experiments.questions.shared.changes import Change, changed
from experiments.questions.shared.commands import assignment, command
from experiments.questions.shared.options import USUAL_AGENT
from experiments.stats.verdicts import Split
from meeple_sim import Game, MeepleError
from meeple_sim.agent.bans import banned_names
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.rules.schema import by_seat

_STEP = 0.05  # of a seat's value, to each side


def next_step(study: Study, split: Split) -> str:
    """What to test after an unfair or doubtful verdict, and how to settle an open one."""
    if split.verdict == "unfair":
        return _to_test(study, split)
    if split.verdict != "undecided":
        return ""
    level = verdicts.worst(split)
    if not split.side(level) or split.is_withheld(level):
        return to_settle(study, split)
    return " ".join([to_settle(study, split), say("may_be_too_much"), _to_test(study, split)])


def to_settle(study: Study, split: Split) -> str:
    if study.lead.repeats:
        return say("only_repeats", study.lead.agent)
    return verdicts.what_would_settle(split, functools.partial(_again, study))


def to_ban(study: Study, action: str) -> str | None:
    """The command that takes `action` from one player."""
    spec = study.lead.spec
    try:
        is_exact = banned_names(study.game, spec.banning(action).ban) == [action]
    except MeepleError:  # its name reads as another pattern
        return None
    return _command(study, "ablate", study.game, ban=action) if is_exact and not spec.ban else None


def _command(
    study: Study, name: str, game: Game, **flags: str | float | Sequence[str] | None
) -> str | None:
    """With the study's strongest agent, tolerance and training, unless `flags` give others."""
    options = study.options
    agent = study.lead.spec.label
    kept = {
        "agent": None if agent == USUAL_AGENT else agent,
        "tolerance": None if options.tolerance == BalanceOptions.tolerance else options.tolerance,
        "expert_games": options.expert_games,
        "expert_members": options.expert_members,
    }
    return command(name, game, options.rules, **(kept | flags))


def _again(study: Study, **sizes: int) -> str | None:
    if "expert_members" in sizes and not study.lead.spec.learns:  # a panel's file has its size
        return None
    agents = [each.spec.label for each in study.self_plays]
    named = None if study.options.agents is None else agents
    seed = (int(study.options.seed) + 1) % (MAX_SEED + 1)
    options = study.options
    kept = {"by": options.by, "check_games": options.check_games, "check_sims": options.check_sims}
    return _command(study, "balance", study.game, agent=named, **kept, seed=seed, **sizes)


def _to_test(study: Study, split: Split) -> str:
    game = study.game
    level = verdicts.worst(split)
    who = verdicts.named(split, level)
    if split.by != "seat":
        if key := _rule_by_level(game, split):
            return say("sweep_under", f"{key}.{level}", split.by)
        return say("sweep_any", who)
    if not (key := _rule_by_seat(game)):
        return say("sweep_any", who)
    values = by_seat(key, game.parameters[key], game.players)
    step = max(int(float(f"{_STEP * values[level]:.1g}")), 1)
    start = changed(game, {key: values})
    own = f"{key}.{level}"
    nearby = (values[level] + change for change in (-step, 0, step))
    tried = [value for value in nearby if _is_playable(start, {own: value})]
    sweep = _command(study, "sweep", start, vary=assignment(own, *tried))
    return say("sweep_command", who, key, sweep) if sweep else say("sweep_own", who, key)


def _is_playable(game: Game, change: Change) -> bool:
    try:
        changed(game, change)
    except MeepleError:
        return False
    return True


def _rule_by_seat(game: Game) -> str | None:
    """The first rule that takes one whole number, or one for each seat."""
    for key, field in type(game.config).model_fields.items():
        kinds = typing.get_args(field.annotation)
        if any(list[kind] in kinds for kind in kinds) and key in game.parameters:  # type: ignore[valid-type]
            value = game.parameters[key]
            each = value if isinstance(value, list) else [value] * game.players
            is_by_seat = len(each) == game.players and all(type(it) is int for it in each)
            if is_by_seat and _is_playable(game, {key: each}):
                return str(key)
    return None


def _rule_by_level(game: Game, split: Split) -> str | None:
    """The rule that has a section for each level."""
    for key, rule in game.parameters.items():
        if isinstance(rule, Mapping) and all(
            isinstance(rule.get(each), Mapping) for each in split.tallies
        ):
            return key
    return None
