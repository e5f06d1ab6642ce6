"""Checks any game against the contract by playing it."""

import itertools
import json
import math
import pickle
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import numpy as np

from meeple_sim.compiled import Int32, array_of, as_numpy
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.checking import Checks, UncheckedError
from meeple_sim.engine.gifts import NOT_YET, NOTHING, REFUSED, TAKEN, Gift
from meeple_sim.engine.handouts import checked_gift_round, gifts_of, give_now
from meeple_sim.engine.variants import additions_of
from meeple_sim.errors import CompileError, MeepleError, checked_int, require, tidy
from meeple_sim.game import Game
from meeple_sim.rules.rule_set import HEADER_KEYS
from meeple_sim.state import State

_CLOSE_LOOKS = 8  # about this many positions of each game get the slower checks
_HEURISTIC_SHARES = (0.0, 0.7, 1.0)  # random play alone never reaches the deeper rules
_SAMPLE_SEEDS = 2**32
_BREACHES = (MeepleError, LookupError, ArithmeticError, ElementTree.ParseError)
_GIFT_CHANGES = "give must change the state if it returns TAKEN, and only then"


class ConformanceError(Exception):
    """A game broke the contract. The message says how, and where to find the position."""


@dataclass(frozen=True)
class Checked:
    games: int
    decisions: int
    warnings: tuple[str, ...] = ()  # of what is allowed, and seldom meant


def check_game(game: Game, games: int = 12, seed: int = 0) -> Checked:
    """Play `games` games with the checks on, and raise `ConformanceError` at the first breach."""
    games = checked_int("games", games, 1, 10**6)
    seed = checked_int("seed", seed, 0, MAX_SEED)
    checker = _Checker(game, seed)
    try:
        checker.definition()
        checker.declared_gifts()
        decisions = sum(checker.examine(deal) for deal in range(games))
        hidden = game.definition.hidden_information or game.definition.simultaneous
        require(hidden or not checker.secrets_seen, "determinize changes a public position")
        require(
            checker.secrets_seen or not game.definition.hidden_information,
            "determinize never resamples the hidden information",
        )
    except _BREACHES as error:
        raise ConformanceError(
            f"{game.name}, {game.players} players{checker.where}: {error}"
        ) from error
    return Checked(games, decisions, tuple(checker.warnings()))


def _position(state: State) -> bytes:
    return as_numpy(state.position.memory).tobytes()


class _Checker:
    def __init__(self, game: Game, seed: int) -> None:
        self.checks = Checks(game, seed)
        self.game: Game = self.checks.game
        self.seed = seed
        self.lowest_score = math.inf
        self.random = random.Random(seed)
        self.where = ""
        self.secrets_seen = False
        self.gifts: deque[Gift] = deque()  # they take turns, one for each round

    def definition(self) -> None:
        game = self.game
        names = game.action_names
        require(len(set(names)) == len(names), "two actions have one name")
        require(all(name == tidy(name) for name in names), "action names must be in lower case")
        definition = game.definition
        routine = set(game.layout.routine)
        require(
            bool(definition.agents.traits) == bool(definition.agents.assess),
            "traits and assess go together",
        )
        require(routine <= set(names), "a routine action has no name among the actions")
        require(
            not routine or bool(definition.agents.heuristic), "routine actions need a heuristic"
        )
        passing = game.layout.auction_pass
        require(not passing or passing in names, "auction_pass has no name among the actions")
        rules = game.rules
        for key in rules.keys() - HEADER_KEYS - additions_of(definition).parameters.keys():
            require(
                key in rules["origins"],
                f"the rule {key!r} has no origin; under [origins] in its rules file, write "
                f'{key} = {{ origin = "published" }}, or "stand-in"',
            )

    def declared_gifts(self) -> None:
        definition = self.game.definition
        require(
            bool(definition.analysts.gifts) == bool(definition.analysts.give),
            "gifts and give go together",
        )
        if not definition.analysts.gifts:
            return
        declared = gifts_of(self.game)
        gifts = [*declared.gifts, *declared.sums]
        sums = [each.amount for each in declared.sums]
        names = [gift.name for gift in (*gifts, NOTHING)]
        require(len(set(names)) == len(names), "two gifts have one name")
        require(all(name == tidy(name) for name in names), "gift names must be in lower case")
        require(all(gift.amount > 0 for gift in gifts), "a gift has no amount")
        require(bool(sums) == bool(declared.currency), "sums and their currency go together")
        require(sums == sorted(set(sums)), "the sums of money must rise")
        for number in {number for gift in gifts for number in gift.rounds}:
            checked_gift_round(self.game, number)
        self.gifts.extend(self.random.sample(gifts, len(gifts)))

    def warnings(self) -> Iterator[str]:
        yield from self.checks.clipping()
        if self.lowest_score < (paid := self.game.forfeit_score):
            yield (
                f"a seat scored {self.lowest_score}, so a learner would gain by forfeiting, which "
                f"scores {paid}; give the Layout a lowest_score"
            )

    def examine(self, deal: int) -> int:
        """`play`. An overrun can pass for any breach, so one is sought before that is told."""
        before = self.random.getstate(), self.gifts.copy()
        try:
            return self.play(deal)
        except (UncheckedError, CompileError):
            raise
        except _BREACHES:
            self.random.setstate(before[0])
            self.gifts = before[1]
            self.checks.thorough = True
            self.play(deal)
            raise

    def play(self, deal: int) -> int:
        game = self.game
        self.checks.begin_game()
        state = game.new_state(self.seed, deal)
        history = []
        heuristic_share = _HEURISTIC_SHARES[deal % len(_HEURISTIC_SHARES)]
        close_look_rate = _CLOSE_LOOKS / self.playout(state)
        gifted_round = None
        for step in itertools.count():
            self.where = f", seed {self.seed}, deal {deal}, step {step}"
            require(step <= game.layout.max_steps, "the game runs past max_steps")
            self.invariants(state)
            if state.is_terminal or self.random.random() < close_look_rate:
                self.close_look(state)
            if state.is_terminal:
                break
            if self.gifts and (number := state.position.call("round")) != gifted_round:
                gifted_round = number if self.gift(state) != NOT_YET else None
            seat = self.random.choice(state.to_move)
            history.append((self.choose(state, seat, heuristic_share), seat))
            self.advance(state, *history[-1])
        self.lowest_score = min(self.lowest_score, *state.scores().tolist())
        replay = game.new_state(self.seed, deal)
        for action, seat in history:
            replay.apply(action, seat)
        require(
            _position(replay) == _position(state), "the same seed and actions gave another game"
        )
        return len(history)

    def choose(self, state: State, seat: int, heuristic_share: float) -> int:
        choices = state.position.choices(seat)
        if self.game.definition.agents.heuristic and self.random.random() < heuristic_share:
            return self.heuristic(state, seat, choices, self.random.getrandbits(63))
        return self.random.choice(choices)

    def heuristic(self, state: State, seat: int, choices: list[int], key: int) -> int:
        action = state.position.call("heuristic", seat, array_of(Int32, choices), key)
        require(action in choices, "the heuristic chose an action that it was not given")
        return action

    def advance(self, state: State, action: int, seat: int) -> None:
        state.action_label(action, seat)
        rivals = [rival for rival in state.to_move if rival != seat]
        before = [self.view(state, rival, rendered=False) for rival in rivals]
        state.apply(action, seat)
        after = [self.view(state, rival, rendered=False) for rival in rivals]
        require(before == after, f"seat {seat}'s action shows to a seat that moves with it")

    def gift(self, state: State) -> int:
        """Hand the next gift to a seat, in a copy. Returns the outcome."""
        gift = self.gifts[0]
        seat = self.random.randrange(self.game.players)
        after = state.copy()
        where = self.where
        self.where = f"{self.where}, after the gift {gift.name!r} to seat {seat}"
        outcome = give_now(after.position, gift, seat)
        require(outcome in (TAKEN, REFUSED, NOT_YET), "give must return TAKEN, REFUSED or NOT_YET")
        require((_position(after) != _position(state)) == (outcome == TAKEN), _GIFT_CHANGES)
        self.gifts.rotate(outcome != NOT_YET)
        if outcome == TAKEN:
            self.invariants(after)
            self.playout(after, gifts_of(self.game).extra_steps)
            if self.game.players > 1:
                self.gift_secrets(state, after, gift, seat)
        self.where = where
        return outcome

    def gift_secrets(self, state: State, after: State, gift: Gift, seat: int) -> None:
        """To a rival it looks the same under other secrets, and a secret one like its kind."""
        rival = (seat + self.random.randrange(1, self.game.players)) % self.game.players
        sample = state.determinize(rival, self.random.randrange(_SAMPLE_SEEDS))
        sample.position.key = state.position.key  # chance that everyone sees is no secret
        alike = [(sample, gift)]
        if gift.secret:
            kind = [each for each in self.gifts if each.secret and each.kind == gift.kind]
            alike.append((state.copy(), self.random.choice(kind)))
        seen = self.view(after, rival, rendered=False)
        for other, given in alike:
            if give_now(other.position, given, seat) == TAKEN:
                same = self.view(other, rival, rendered=False) == seen
                require(same, f"the gift tells seat {rival} a secret")

    def playout(self, state: State, extra_steps: int = 0) -> int:
        copy = state.copy()
        steps = copy.position.call(
            "random_playout", copy.position.buffer, copy.position.key, self.random.getrandbits(63)
        )
        require(copy.is_terminal, "a playout stopped before the end")
        require(steps <= self.game.layout.max_steps + extra_steps, "a playout runs past max_steps")
        self.invariants(copy)
        return max(steps, 1)

    def invariants(self, state: State) -> None:
        game = self.game
        require(
            state.position.call("to_move") < 1 << game.players, "to_move names a seat that is empty"
        )
        require(game.definition.simultaneous or len(state.to_move) < 2, "several seats are to move")
        for seat in state.to_move:
            choices = state.position.choices(seat)
            require(bool(choices), f"seat {seat} is to move and has no legal action")
            require(len(set(choices)) == len(choices), "a legal action is listed twice")
            require(0 <= min(choices) <= max(choices) < game.num_actions, "an action has no name")
        if game.definition.check_state:
            game.definition.check_state(game.rules_record, state.record)

    def close_look(self, state: State) -> None:
        before = _position(state)
        for copy in self.copies(state):
            require(
                (_position(copy), copy.position.key) == (before, state.position.key),
                "a copy differs",
            )
        for seat in range(self.game.players):
            state.statistics(seat)
            self.secrets(state, seat)
        if self.game.definition.pictures.draw:
            self.picture(state, None)
        require(_position(state) == before, "looking at the state changed it")

    def copies(self, state: State) -> Iterator[State]:
        yield state.copy()
        if isinstance(self.game.source, str):  # a bare definition need not be importable
            yield pickle.loads(pickle.dumps(state))
        if self.game.definition.check_state:
            yield self.game.state_from_dict(json.loads(json.dumps(state.to_dict())))

    def secrets(self, state: State, seat: int) -> None:
        first, second = (self.random.randrange(_SAMPLE_SEEDS) for _ in range(2))
        sample = state.determinize(seat, first)
        self.secrets_seen |= _position(sample) != _position(state)
        self.invariants(sample)
        self.playout(sample)
        seen = self.view(state, seat)
        sampled = self.view(sample, seat)
        for name in seen:
            require(seen[name] == sampled.get(name), f"seat {seat}'s {name} depends on secrets")
        require(
            _position(sample.determinize(seat, second))
            == _position(state.determinize(seat, second)),
            f"a determinization for seat {seat} keeps a trace of the secrets",
        )
        if seat in state.to_move and self.game.definition.agents.heuristic:
            choices = state.position.choices(seat)
            for offered in (choices, self.random.sample(choices, (len(choices) + 1) // 2)):
                picks = {self.heuristic(each, seat, offered, first) for each in (state, sample)}
                require(len(picks) == 1, f"seat {seat}'s heuristic depends on secrets")

    def view(self, state: State, seat: int, rendered: bool = True) -> dict[str, Any]:
        seen: dict[str, Any] = {"observation": state.observe(seat).tobytes()}
        seen["own score"] = state.scores()[seat]  # environments pay it as a reward
        seen["list of legal actions"] = (
            state.position.choices(seat) if seat in state.to_move else None
        )
        if self.game.definition.agents.traits:
            seen["list of traits"] = self.traits(state, seat)
        if rendered and self.game.definition.pictures.describe:
            seen["text view"] = state.describe(seat)
        if rendered and self.game.definition.pictures.draw:
            seen["picture"] = self.picture(state, seat)
        return seen

    def traits(self, state: State, seat: int) -> bytes:
        assessment = self.game.new_assessment()
        state.position.call("assess", seat, assessment)
        traits = as_numpy(assessment.traits)
        for index in np.flatnonzero(~np.isfinite(traits)):
            raise MeepleError(f"the trait {self.game.trait_names[index]} is not finite")
        return traits.tobytes()

    def picture(self, state: State, seat: int | None) -> str:
        svg = state.to_svg(seat)
        for element in ElementTree.fromstring(svg):
            sizes = (element.get(name, "0") for name in ("width", "height", "r", "font-size"))
            require(all(float(size) >= 0 for size in sizes), "a shape has no real size")
        return svg
