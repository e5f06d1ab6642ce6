import pickle
from collections import Counter

import pytest

import meeple_sim as ms
from agents import make_agent
from experiments import ablate, balance, load_run, simulate, tournament
from meeple_sim.agent.specs import parse_spec
from tests.wager import WAGER

HERE = __name__


class First:
    def act(self, view):
        return view.legal_actions[0]


class Named(First):
    def __init__(self, name):
        self.name = name


def openings(spec, count=1200, **rules):
    game = ms.load_game(WAGER, overrides=rules)
    agent = make_agent(spec, game)
    state = game.new_state()
    made = Counter(game.action_name(agent.act(state)) for _ in range(count))
    return {name: times / count for name, times in made.items()}


def rounds_of(run, start):
    """The rounds, from 1, in which seat 0 played an action that starts so."""
    return {
        state.position.call("round") + 1
        for replay in map(run.replay, range(run.games))
        for state, (seat, action) in zip(replay.positions(), replay.moves, strict=False)
        if seat == 0 and state.action_label(action, seat).startswith(start)
    }


@pytest.mark.parametrize(("option", "lean"), [("", 0.5), (",lean=0.2", 0.2), (",lean=1", 1)])
def test_a_leaning_takes_its_share_of_decisions_and_leaves_the_rest_free(option, lean):
    """One opening in six is the gamble, and `First` never chooses it freely."""
    random = openings(f"random:favour=gamble{option}")
    assert random["gamble"] == pytest.approx(lean + (1 - lean) / 6, abs=0.045)
    own = openings(f"{HERE}:First:favour=gamble{option}", 300)
    assert own["gamble"] == pytest.approx(lean, abs=0.09)


def test_a_ban_comes_before_a_leaning():
    assert set(openings("random:favour=call *,lean=1,ban=call 0", 50)) == {"call 1", "call 2"}


@pytest.mark.parametrize("search", ["mcts:sims=2000", "flat:sims=2000"])
def test_a_search_plans_around_its_leaning(search):
    """As the judge it will mostly crown whom it favours, and sharing wins a third at least."""
    spec = f"{search},ban=call *|gamble,lean=0.9,favour=crown "
    assert openings(f"{spec}0", 3, judge=0) == {"defer": 1}
    assert openings(f"{spec}1", 3, judge=0) == {"share": 1}


@pytest.mark.parametrize("agent", ["random:", "heuristic:", "expert:"])
def test_no_lean_and_a_name_change_no_game(agent):
    plain = simulate("bombay", agent[:-1], 8).results
    dressed = simulate("bombay", f"{agent}favour=buy,lean=0,name=Mine", 8).results
    assert dressed.score.tolist() == plain.score.tolist()
    assert set(dressed.agent) == {"Mine"}


@pytest.mark.parametrize(
    ("rounds", "banned"),
    [("@3", {3}), (" @ 2 - 4", {2, 3, 4}), ("@14-", {14, 15, 16}), ("@1|move *@16", {1, 16})],
)
def test_a_ban_holds_in_its_rounds_alone(rounds, banned):
    agents = [f"random:ban=move *{rounds}", "random", "random", "random"]
    run = simulate("bombay", agents, 10, rotate=False, record=True)
    assert rounds_of(run, "move") == set(range(1, 17)) - banned


def test_a_leaning_holds_in_its_rounds_alone():
    agents = ["random:favour=consolidate@2-15,lean=1", "random", "random", "random"]
    assert rounds_of(simulate("bombay", agents, 10, rotate=False, record=True), "move") == {1, 16}


@pytest.mark.parametrize(
    ("game", "spec", "told"),
    [
        ("florence", "random:ban=* jester@8", "a round of .* must be from 1 to 7, not 8"),
        ("bombay", "random:favour=buy@0-2", "the favour 'buy@0-2': a round of Bombay must be"),
        ("bombay", "random:ban=buy@4-2", "must name its first round first"),
        ("bombay", "random:ban=buy@late", "must end with its rounds, such as @2"),
        (WAGER, "random:ban=share@1", "has no rounds"),
        ("bombay", "random:favour=fly", "the favour 'fly' matches no action of Bombay"),
        ("bombay", "random:favor=buy", "the nearest is 'favour'"),
        ("bombay", "random:lean=0.3", "lean needs a favour"),
        ("bombay", "random:favour=buy,lean=50", "lean must be from 0 to 1"),
        ("bombay", "random:name=a\x1b[2J", "a name is plain text"),
        ("bombay", ["random:name=A", "heuristic:name=A"], "two agents are named 'A'"),
        ("bombay", ["random", "heuristic:name=random"], "two agents are named 'random'"),
    ],
)
def test_bad_options_are_refused_before_a_folder_is_made(game, spec, told, tmp_path):
    with pytest.raises(ms.MeepleError, match=told):
        simulate(game, spec, 1, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["Big Spender", "7", "true", "a, b", "a,lean=1", "[x]", "Ünï $x$"])
def test_a_name_stays_as_it_was_typed(name):
    spec = parse_spec(f'random:name="{name}"')
    assert spec.title == parse_spec(spec.label).title == name
    assert pickle.loads(pickle.dumps(spec)) == spec


def test_a_class_keeps_an_option_of_its_own():
    assert parse_spec(f"{HERE}:First:name=A").title == "A"
    kept = parse_spec(f"{HERE}:Named:name=A")
    assert (kept.title, kept.options.name) == (f"{HERE}:Named:name=A", "A")


@pytest.mark.extras
def test_a_run_of_named_strategies_resumes_and_replays(tmp_path):
    agents = ["random:favour=buy@1-8,name=<b>Buyer", "random:name==1+1"]
    first = tournament("bombay", agents, 8, out=tmp_path)
    assert set(first.tables["standings"].agent) == {"<b>Buyer", "=1+1"}
    assert "<b>Buyer" not in (tmp_path / "report.html").read_text()
    again = tournament("bombay", agents, 8, out=tmp_path, resume=True)
    assert again.tables["standings"].equals(first.tables["standings"])
    assert set(load_run(tmp_path / "games").replay(3).agents) == {"<b>Buyer", "=1+1"}


def test_a_study_knows_its_levels_by_their_names():
    study = balance("leduc", ["random:name=Novice", "heuristic:name=Regular"], 40)
    assert set(study.runs) == {"Novice", "Regular"}
    with pytest.raises(ms.MeepleError, match="two agents are named 'A'"):
        balance("leduc", ["random:name=A", "heuristic:name=A"], 40)


@pytest.mark.extras
def test_a_named_expert_that_leans_gets_the_labs_panel_and_can_be_ablated():
    agent = "expert:favour=buy,name=Buyer"
    rules = {"action_points": 2}
    report = ablate("bombay", "build *@1-4", agent, 4, overrides=rules, expert_games=1)
    manifest = report.runs["ban-0"].manifest
    assert manifest.panel and manifest.labels == ["expert:ban=build *@1-4,favour=buy", "Buyer"]
