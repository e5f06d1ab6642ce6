"""What each game tells a person is what happens: offers, the log, reasons, warnings and rules."""

import functools
import re
from collections import Counter

import pytest

import meeple_sim as ms
from experiments.report.narration import Narrator, final_scores
from tests.formaggio import table as formaggio
from tests.support import GAMES, editions, legal, moves, play

# Each has an edge that the usual rules seldom reach.
VARIANTS = {
    "bombay": [{}, {"palace_sites": "open_country", "palaces": 1, "costs.sell": 2}],
    "florence": [{}, {"start_florins": 900, "minimum_values": [4], "sale_price": 150}],
    "formaggio": [{}, {"cheese_tokens": 6, "icon_cost": 2, "edition": 1}],
}


@functools.cache
def steps(name):
    """(narrator, before, seat, action, after) for each move of some games, a third of it random."""
    found = []
    for seed, (overrides, players) in enumerate(zip(VARIANTS[name] * 2, (4, 3, 2, 4), strict=True)):
        game = ms.load_game(name, players, overrides=overrides)
        narrator = Narrator(game)
        state = game.new_state(seed)
        for seat, action in moves(state, seed, randomness=0.3):
            after = play(state.copy(), action, seat=seat)
            found.append((narrator, state.copy(), seat, action, after))
    return found


def amounts(text, *nouns):
    """How many of each the text names, as in "2 rupees" or "a bale"."""
    found = Counter()
    for noun in nouns:
        for number in re.findall(rf"\b(\d[\d,]*|an?|the \w+) {noun}s?\b", text):
            found[noun] += int(number.replace(",", "")) if number[0].isdigit() else 1
    return found


def said_of(line, seat):
    sentences = re.split(r"(?<=\.) ", line)
    return " ".join(each for each in sentences if each.startswith(f"Seat {seat} "))


def changes(old, new):
    return {key: new[key] - old[key] for key in old if new[key] != old[key]}


def net(gain, cost):
    return changes({key: cost[key] for key in gain | cost}, gain)


def bombay_goods(state, seat):
    player = state.record.players[seat]
    return {
        "rupee": player.rupees,
        "client": player.clients,
        "city token": player.city_colours.bit_count(),
        "palace": player.palaces,
        "bale": player.load,
    }


def test_bombays_offers_and_log_add_up_to_each_change():
    for narrator, before, seat, action, after in steps("bombay"):
        offer = narrator.offer(before, seat, action)
        line = narrator.tell(before, seat, action, after, openly=False)
        old = bombay_goods(before, seat)
        changed = changes(old, bombay_goods(after, seat))
        gain = "" if "toll" in offer.gain else offer.gain.replace("a free bale", "")
        assert net(amounts(gain, *old), amounts(offer.cost, *old)) == changed, offer
        assert ("a free bale" in offer.gain) == after.record.must_take
        assert bool(offer.caution) == ("palace" in changed)
        if after.to_move == (seat,) and after.record.turn == before.record.turn:
            spent = before.record.action_points - after.record.action_points
            assert amounts(offer.cost, "AP")["AP"] == spent
        for each in range(before.game.players):
            told = amounts(said_of(line, each), "rupee", "client", "city token")
            changed = changes(bombay_goods(before, each), bombay_goods(after, each))
            assert {
                noun: abs(changed[noun]) for noun in changed.keys() - {"palace", "bale"}
            } == told


def test_florences_log_accounts_for_every_point_and_florin():
    kinds = set()
    for narrator, before, seat, action, after in steps("florence"):
        line = narrator.tell(before, seat, action, after, openly=False).replace(",", "")
        for each in range(before.game.players):
            said = said_of(line, each)

            def total(pattern, said=said):
                return sum(map(int, re.findall(pattern, said)))

            sold = total(r"sold (\d+) point")
            paid = total(r"(?:won|built|introduced|hired|bought) [^.]* for (\d+)\.")
            florins = total(r"and (\d+) florins") - paid + sold * before.game.config.sale_price
            old, new = (state.record.players[each] for state in (before, after))
            assert florins == new.florins - old.florins, line
            assert total(r"(?:took|scored) (\d+) point") - sold == new.points - old.points, line
            kinds |= set(re.findall(r"sold|for the building|landscape\.|further|best work", said))
    assert len(kinds) == 5


def test_florences_offers_name_the_price_the_points_sold_and_the_cards_drawn():
    drawn = set()
    for narrator, before, seat, action, after in steps("florence"):
        offer = narrator.offer(before, seat, action)
        sold = before.score_parts()["sold"][seat] - after.score_parts()["sold"][seat]
        old, new = (state.record.players[seat] for state in (before, after))
        if "an action and" in offer.cost:
            paid = old.florins - new.florins + sold * before.game.config.sale_price
            assert amounts(offer.cost, "florin")["florin"] == paid
            assert amounts(offer.gain, "point")["point"] == new.points - old.points + sold
        if sold or "an action and" in offer.cost:
            assert amounts(offer.caution, "point")["point"] == sold, offer
        if before.game.action_name(action) in ("hire", "bonus"):
            drawn.add(count := len(legal(after)))
            assert offer.gain == (f"one card of {count}" if count > 1 else "the one card drawn")
        if offer.title.startswith("Take "):
            taken = {"point": new.points - old.points, "florin": new.florins - old.florins}
            assert amounts(offer.title, "point", "florin") == taken
        if offer.title.endswith("to work"):
            assert offer.gain == f"value {after.record.work_value}"
    assert {1, 5} <= drawn


def formaggio_goods(state, seat):
    stock = state.record.players[seat].stock
    return dict(zip(("livestock", "order", "structure", "fruit"), stock, strict=True))


def test_formaggios_offers_and_log_add_up_to_each_change():
    for narrator, before, seat, action, after in steps("formaggio"):
        verb = before.game.action_name(action).split()[0]
        offer = narrator.offer(before, seat, action)
        line = narrator.tell(before, seat, action, after, openly=True)
        old = formaggio_goods(before, seat)
        gain = amounts("" if verb == "build" else offer.gain, *old)  # that is its later effect
        cost = amounts(offer.cost, *old)
        assert amounts(line, *old) == gain + cost, line
        cost["order"] += "a completed order" in offer.gain
        assert net(gain, cost) == changes(old, formaggio_goods(after, seat)), offer
        if verb != "end":
            gained, lost = (
                re.findall(r"(\d+) points? now", each) for each in (offer.gain, offer.cost)
            )
            points = sum(map(int, gained)) - sum(map(int, lost))
            assert points == after.scores()[seat] - before.scores()[seat]
        player = after.record.players[seat]
        for worker, turns in re.findall(r"the (\w+) worker for (\d+)", offer.cost):
            back = player.back_on[("soft", "hard", "blue").index(worker)]
            assert back == before.record.turn + int(turns)
        takes = after.to_move and "take fruit" in legal(after, seat)
        assert ("of any kind" in offer.gain) == ("of any kind" in line) == bool(takes)
        if verb == "make":
            assert ("last cheese" in offer.caution) == (player.tokens == 0)


def test_a_wild_match_shows_its_gain():
    wild = {f"vigneto.tiles.{age}.icons": ["xx"] * 6 for age in ("bronze", "silver")}
    state = play(formaggio.table("vigneto", overrides=wild), "make vigneto 6")
    state = play(formaggio.rotate(state, 4), "make vigneto 4")
    offer = Narrator(state.game).offer(state, 0, state.game.action_id("wine left"))
    assert offer.gain == "1 resource of any kind"


@pytest.mark.parametrize("name", GAMES)
def test_no_legal_move_has_an_obstacle_and_a_dark_shape_has_one(name):
    free = {"bombay": {"consolidate", "end"}, "florence": {"end", "decline"}, "formaggio": {"end"}}
    explained = 0
    for narrator, state, seat, _, _ in steps(name)[::5]:
        obstacles = narrator.guide.obstacles(state.record, seat)
        names = legal(state, seat)
        assert not names & obstacles.keys()
        if not names & free[name]:
            continue  # a follow-up, beside which nothing else looks possible
        for canvas in narrator.panels(state, seat, openly=False).values():
            for target in canvas.targets:
                kinds = {action.split()[0] for action in target.actions}
                if kinds & {"make", "gather", "milk", "open", "freedom", "hire", "bonus"}:
                    assert set(target.actions) & (names | obstacles.keys()), target
        if name == "bombay":
            bales = zip(
                ("yellow", "purple", "blue", "orange"),
                state.record.players[seat].bales,
                strict=True,
            )
            assert {f"build {silk}" for silk, count in bales if count} <= names | obstacles.keys()
        explained += len(obstacles)
    assert explained > 20


@pytest.mark.parametrize("name", GAMES)
def test_everyone_is_warned_in_the_last_round_and_nobody_in_the_first(name):
    games = {}
    for narrator, state, seat, _, _ in steps(name):
        warned = "last" in narrator.guide.warning(state.determinize(seat).record, seat)
        games.setdefault(narrator, []).append((state.position.call("round"), warned))
    for rounds in games.values():
        assert all(warned for number, warned in rounds if number == rounds[-1][0])
        assert not rounds[0][1]


@pytest.mark.parametrize("name", GAMES)
def test_people_are_shown_no_codes(name):
    for narrator, before, seat, action, after in steps(name)[::7]:
        offer = narrator.offer(before, seat, action)
        pictures = narrator.panels(before, seat, openly=True).values()
        texts = [mark.text or "" for canvas in pictures for mark in canvas.elements]
        texts += [offer.title, offer.gain, narrator.tell(before, seat, action, after, True)]
        assert not re.findall(r"[a-z]\d|\w_\w|\d x \w|\(\w\)|\b[rwx] \d [rwx]\b", " | ".join(texts))


def rules_of(name, **overrides):
    return " ".join(Narrator(ms.load_game(name, overrides=overrides)).guide.summary())


def test_the_rules_pages_hold_what_decides_a_game():
    assert "different city tokens: 3 pay 4, 4 or more pay 8" in rules_of("bombay")
    assert "open country" not in rules_of("bombay")
    assert "only in open country" in rules_of("bombay", palace_sites="open_country")
    assert "more clients wins" in rules_of("bombay")
    assert "more florins wins" in rules_of("florence")
    assert "a building costs 700, 300, 300, 0" in rules_of("florence")
    for edition in editions("formaggio"):
        rules = rules_of("formaggio", edition=edition)
        assert "more cheeses placed wins" in rules
        assert all(f"{venue}. " in rules for venue in ("Vigneto", "Venezia", "Regioni", "Banca"))


def test_the_end_explains_each_prestige_card():
    ends = [(narrator, after) for narrator, *_, after in steps("florence") if after.is_terminal]
    for narrator, end in ends:
        lines = narrator.reckoning(end)
        for seat, points in enumerate(end.score_parts()["prestige_cards"]):
            cards = [line for line in lines if line.startswith(f"Seat {seat}'s prestige card")]
            assert len(cards) == end.record.players[seat].cards[2].bit_count()
            assert sum(int(line.split()[-1].rstrip(".")) for line in cards) == points
    assert any(end.score_parts()["prestige_cards"].any() for _, end in ends)


def test_the_end_explains_a_tie():
    state = ms.load_game("bombay", 2, overrides={"players.2.empire": [0, 0]}).new_state()
    while not state.is_terminal:
        state.apply("consolidate")
    state.record.players[1].clients = 2
    lines = final_scores(state, ["a", "b"])
    assert lines[0].startswith("1. Seat 1 (b): 18 = ")
    assert lines[-1] == (
        "Seat 0 and Seat 1 tied on 18 points. "
        "The tie-break is most clients: Seat 0 had 0 and Seat 1 had 2."
    )
