"""The server of ``meeple play --web``, without a browser."""

import asyncio
import itertools
import json
import mimetypes
import queue
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from experiments.play.session import Session
from experiments.play.web import routes, views
from experiments.play.web.lobby import Lobby
from experiments.play.web.routes import MAX_BODY
from experiments.play.web.server import listen
from experiments.play.web.sessions import OPEN_SESSIONS, Sessions
from tests.experiments.play.support import ADDRESS, connect, decisions, sit, until
from tests.mutations import mutations
from tests.support import GAMES, editions, legal

CHOICE = {
    "game": "bombay",
    "variant": "standard",
    "players": 3,
    "people": [{"seat": 0}],
    "opponent": "random",
}


@pytest.fixture
def sessions(tmp_path):
    return Sessions(Lobby(), tmp_path / "sessions")


@pytest.fixture
def client(sessions):
    return connect(sessions)


@pytest.fixture
def path(client):
    return f"/api/sessions/{client.post('/api/sessions', json=CHOICE).json()['id']}"


def command(client, path, **fields):
    return client.post(path, json={"revision": client.get(path).json()["revision"], **fields})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer other"}, 401),
        ({"Host": "example.test:8000"}, 403),
        ({"Host": "127.0.0.1:8001"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_stranger_can_neither_read_nor_play(client, path, headers, status):
    before = client.get(path).json()
    move = {"revision": before["revision"], "action": "consolidate"}
    assert client.post(path, json=move, headers=headers).status_code == status
    assert client.get(f"{path}/save", headers=headers).status_code == status
    assert client.get(path).json() == before
    assert client.post(path, json=move, headers={"Origin": ADDRESS}).status_code == 200


def test_the_page_needs_no_token_and_loads_nothing_from_elsewhere(client):
    for path in ("/", "/api.js"):
        response = client.get(path, headers={"Authorization": ""})
        assert response.status_code == 200
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    assert client.get("/%2e%2e/routes.py").status_code == 404


def test_an_illegal_repeated_or_stale_move_changes_nothing(client, path):
    first = {"revision": client.get(path).json()["revision"], "action": "consolidate"}
    assert client.post(path, json=first).status_code == 200
    before = client.get(f"{path}/save").content
    assert client.post(path, json=first).status_code == 409
    assert client.post(path, json={"revision": first["revision"], "undo": True}).status_code == 409
    for fields in (
        {"action": "sell blue"},
        {"action": "fly"},
        {"action": 0},
        {"limit": 500},
        {"action": "consolidate", "undo": True},
        {},
    ):
        assert command(client, path, **fields).status_code == 400
    for body in (b"{", b"[]", b"\xff", b"[" * 100_000):
        assert client.post(path, content=body).status_code == 400
    assert client.post(path, content=b" " * (MAX_BODY + 1)).status_code == 413
    assert client.get(f"{path}/frames/999").status_code == 400
    assert client.get(f"{path}/save").content == before


def test_a_tab_is_stale_after_another_took_a_move_back_and_played_otherwise(client, path):
    seen = command(client, path, action="move plain1").json()
    command(client, path, undo=True)
    now = command(client, path, action="move post4").json()
    assert len(now["log"]) == len(seen["log"])
    assert (
        client.post(path, json={"revision": seen["revision"], "action": "end"}).status_code == 409
    )


def test_a_move_is_taken_back_if_a_rival_fails(client, sessions, path, monkeypatch):
    def fail(*arguments):
        raise ms.MeepleError("the rival broke")

    before = client.get(path).json()
    monkeypatch.setattr(sessions[path.rpartition("/")[2]].agent, "act", fail)
    assert command(client, path, action="consolidate").json() == {"error": "the rival broke"}
    assert client.get(path).json() == before


@pytest.mark.parametrize(
    "change",
    [
        {"opponent": "own_agents:Greedy"},
        {"opponent": "expert:path=panel.safetensors"},
        {"opponent": "mcts:sims=1000000"},
        {"variant": "rules.toml"},
        {"game": "bombay_sim.definition:BOMBAY"},
        {"players": 9},
        {"people": [{"seat": 3}]},
        {"people": []},
        {"people": [{"seat": 0}, {"seat": 0}]},
        {"seed": 1},
    ],
)
def test_a_new_game_is_chosen_only_from_what_is_offered(client, change):
    assert client.post("/api/sessions", json=CHOICE | change).status_code == 400


def test_the_start_page_offers_presets_editions_and_the_command_lines_rules(tmp_path):
    given = ms.load_game("bombay", overrides={"palaces": 2})
    client = connect(Sessions(Lobby(given, "mcts:sims=5"), tmp_path))
    games = {game["name"]: game["variants"] for game in client.get("/api/lobby").json()["games"]}
    assert [each["name"] for each in games["bombay"]][1:] == ["standard", "open-country"]
    assert [each["counts"][0] for each in games["florence"]] == [2, 3, 2]  # then editions 1, 2
    choice = CHOICE | {"variant": games["bombay"][0]["name"], "opponent": "mcts:sims=5"}
    view = client.get(
        f"/api/sessions/{client.post('/api/sessions', json=choice).json()['id']}"
    ).json()
    assert [each["agent"] for each in view["players"]] == ["", "mcts:sims=5", "mcts:sims=5"]
    assert ">0 of 2<" in view["frame"]["panels"][1]["svg"]


def test_a_save_loads_and_a_damaged_one_is_refused_by_name(client, path):
    played = command(client, path, action="consolidate").json()
    content = client.get(f"{path}/save").content
    saved = json.loads(content)
    assert "secrets" in saved["notice"]
    loaded = client.post("/api/saves", content=content).json()["id"]
    assert client.get(f"/api/sessions/{loaded}").json() | {"unsaved": False} == played | {
        "isFirst": False
    }
    for damaged, message in [
        (content[:-20], "is not valid JSON"),
        (saved | {"format": 9}, "this release reads formats 1 to 3"),
        (saved | {"moves": saved["moves"][1:]}, "move 1 cannot be played"),
        (saved | {"agent": "own_agents:Greedy"}, "does not offer"),
        (saved | {"agent": "policy:path=policy.safetensors"}, "does not offer"),
        (saved | {"state": saved["state"] | {"rules": "rules.toml"}}, "has no rules"),
        (saved | {"state": saved["state"] | {"game": "\ud800"}}, "unknown game"),
    ]:
        body = damaged if isinstance(damaged, bytes) else json.dumps(damaged)
        assert message in client.post("/api/saves", content=body).json()["error"]
    assert client.get(path).json()["revision"] == played["revision"]


def test_a_game_outlives_its_server(client, sessions, path):
    command(client, path, action="consolidate")
    later = connect(Sessions(Lobby(), sessions.folder))
    assert [
        f"/api/sessions/{each['id']}" for each in later.get("/api/sessions").json()["games"]
    ] == [path]
    assert later.get(path).json() == client.get(path).json()
    assert command(later, path, undo=True).json()["log"] == []
    assert later.get("/api/sessions/0123456789abcdef").status_code == 404


def test_no_game_makes_way_for_another_and_other_files_are_no_games(sessions):
    sessions.folder.mkdir()
    (sessions.folder / "mine.json").write_text("{}")
    first = sessions.add(sit("bombay", seed=1))
    for number in range(200):
        (sessions.folder / f"{number:016x}.json").touch()
    for seed in range(OPEN_SESSIONS):  # so that the first is read from its file
        sessions.add(sit("bombay", seed=seed))
    assert len(list(sessions.folder.iterdir())) == 202 + OPEN_SESSIONS
    assert sessions[first].agent.seed == 1
    with pytest.raises(ms.MeepleError, match="no such game"):
        sessions["mine"]


def test_every_game_is_listed_with_its_round_players_and_scores(client, sessions):
    finished = until(sit("bombay", {0: "Ann", 1: "Bob"}))
    first = sessions.add(finished)
    begun = {sessions.add(sit("bombay", seat=0, seed=seed)) for seed in range(11)}
    (sessions.folder / f"{0:016x}.json").write_text("{")
    games = {game["id"]: game for game in client.get("/api/sessions").json()["games"]}
    assert "not valid JSON" in games.pop(f"{0:016x}")["fault"]
    assert games.keys() == {first, *begun}
    assert {games[each]["round"] for each in begun} == {"Set 1 of 4, round 1 of 4"}
    players = [(player["name"], player["score"]) for player in games[first]["players"]]
    assert players == list(
        zip(["Ann", "Bob", "Cleo", "Dario"], finished.state.scores(), strict=True)
    )
    assert games[first]["over"]


def test_the_start_page_learns_whether_a_game_needs_a_training(client):
    def trains(**change):
        return client.post("/api/training", json=CHOICE | {"players": 4} | change).json()["trains"]

    everyone = [{"seat": seat} for seat in range(4)]
    assert trains(variant="open-country", opponent="expert")
    assert not trains(variant="open-country", opponent="expert", people=everyone)
    assert not trains(variant="open-country")
    assert not trains(opponent="expert")


def test_a_move_that_spends_something_scarce_waits_to_be_confirmed(client, sessions):
    session = until(sit("bombay"), "build")
    path = f"/api/sessions/{sessions.add(session)}"
    build = next(name for name in legal(session.state, 1) if name.startswith("build"))
    assert "leaves you 4 palaces" in command(client, path, action=build).json()["caution"]
    assert session.state.record.players[1].palaces == 0
    command(client, path, action=build, confirmed=True)
    assert session.state.record.players[1].palaces == 1


@pytest.mark.parametrize(
    "end",
    ["/frames/" + "9" * 5000, "/frames/-1", "/frames/²", "/../../%00", "/../../" + "x" * 5000],
)
def test_a_bad_address_is_refused(client, path, end):
    assert client.get(path + end).status_code in (400, 404)


def test_a_save_that_is_only_just_shallow_enough_to_parse_is_refused(client, path):
    saved = client.get(f"{path}/save").json()
    body = json.dumps(saved | {"state": saved["state"] | {"position": "HOLE"}})
    for depth in range(sys.getrecursionlimit() - 40, sys.getrecursionlimit()):
        nested = body.replace('"HOLE"', "[" * depth + "]" * depth)
        assert client.post("/api/saves", content=nested).status_code == 400


def test_a_replay_carries_text_that_no_encoding_has(client, sessions):
    overrides = {"origins.roads.what": "\ud800", "players.4.sets": 1, "players.4.rounds": 1}
    path = f"/api/sessions/{sessions.add(until(sit('bombay', **overrides)))}"
    assert "Stand-ins in play: \\ud800" in client.get(f"{path}/replay").text


def test_a_request_that_is_cut_short_is_refused(sessions):
    sent = []
    headers = [(b"host", b"127.0.0.1:8000"), (b"authorization", b"Bearer key")]
    scope = {"type": "http", "method": "POST", "path": "/api/saves", "headers": headers}

    async def receive():
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    with ThreadPoolExecutor(1) as pool:  # this thread may have a browser's event loop
        pool.submit(asyncio.run, connect(sessions).app(scope, receive, send)).result()
    assert sent[0]["status"] == 400


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_no_spoilt_request_ends_in_a_traceback(client, path, data):
    """The test client raises whatever the server does not answer."""
    saved = client.get(f"{path}/save").json()
    position = {key: saved["state"][key] for key in ("position", "rules")}
    move = {"revision": client.get(path).json()["revision"], "action": "end", "limit": None}
    where, fields = data.draw(
        st.sampled_from([("/api/training", CHOICE), (path, move), ("/api/saves", saved)])
    )
    if fields is saved and data.draw(st.booleans()):  # or its few other keys are seldom drawn
        others = {key: value for key, value in saved["state"].items() if key not in position}
        spoilt = saved | {"state": data.draw(mutations(others)) | position}
    else:
        spoilt = data.draw(mutations(fields))
    assert client.post(where, content=json.dumps(spoilt)).status_code in (200, 400, 409)


def test_a_save_of_any_likely_size_loads(client, path, sessions, monkeypatch):
    saved = client.get(f"{path}/save").content
    assert client.post("/api/saves", content=saved.ljust(2_000_000)).status_code == 200
    monkeypatch.setattr(routes, "MAX_SAVE", len(saved) - 1)
    assert connect(sessions).post("/api/saves", content=saved).status_code == 413


def test_the_pages_files_have_their_types_whatever_the_system_says(client, monkeypatch):
    mimetypes.init()
    for suffix in (".html", ".css", ".js"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    for file, kind in (("", "html"), ("page.css", "css"), ("main.js", "javascript")):
        assert client.get(f"/{file}").headers["Content-Type"] == f"text/{kind}; charset=utf-8"


def test_the_browsers_command_line_holds_no_token(meeple, tmp_path, monkeypatch):
    opened = queue.Queue()
    seen = []

    def run(server, sockets):
        given = opened.get(timeout=60)
        (file,) = tmp_path.glob("*.html")
        seen.extend([given, file.as_uri(), file.stat().st_mode & 0o777, file.read_text()])

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("uvicorn.Server.run", run)
    address = meeple("play --web")[1].splitlines()[0].split()[-1]
    given, file, mode, content = seen
    assert address.partition("token=")[2] not in given
    assert (given, mode, address in content) == (file, 0o600, True)
    assert not list(tmp_path.glob("*.html"))


def test_play_goes_on_if_the_disk_refuses(client, sessions):
    sessions.folder.write_text("a file where the folder should be")
    path = f"/api/sessions/{sessions.add(sit('bombay'))}"
    assert command(client, path, action="consolidate").json()["unsaved"]


def test_a_port_in_use_is_named(meeple):
    with listen(None) as taken:
        host, port = taken.getsockname()
        status, _, errors = meeple(f"play --web --no-browser --port {port}")
    assert (host, status) == ("127.0.0.1", 2)
    assert f"cannot listen on port {port} (Address already in use)" in errors


def responses(client, sessions, session):
    """To every request but that for a save."""
    sessions.add(sit("bombay"))  # so that none is the first game
    path = f"/api/sessions/{sessions.add(session)}"
    frames = [f"/frames/{step}" for step in range(len(session.log) + 1)]
    found = [client.get(path + end) for end in ("", "/hints", "/review", "/replay", *frames)]
    assert [each.status_code for each in found[:4]] == [200, 200, 400, 400]
    return [each.text for each in found]


@pytest.mark.parametrize(
    ("name", "verb"),
    [("bombay", "sell"), ("florence", "keep"), ("florence", "work"), ("formaggio", "milk")],
)
def test_positions_that_differ_only_in_secrets_give_the_same_responses(
    name, verb, client, sessions
):
    state = until(sit(name), verb).state
    twin = state.determinize(1, seed=9)
    if name == "formaggio":  # its secret is what a rival has done in this turn
        twin.apply(twin.legal_actions(0)[-1], 0)
    assert twin.to_dict()["chance"] != state.to_dict()["chance"]
    assert (twin.to_dict()["position"] != state.to_dict()["position"]) == (name != "bombay")
    one = Session(state, 1, "random", 11)
    other = Session(twin, 1, "random", 22)
    assert responses(client, sessions, one) == responses(client, sessions, other)


def test_which_card_a_rival_kept_leaves_no_trace(client, sessions):
    start = until(sit("florence", seat=0), "open prestige").state
    found = []
    scores = set()
    for choice in range(start.game.config.cards_drawn):
        session = Session(start.copy(), 1, "random", 0)
        session.record(0, "open prestige")
        for seat in (1, 2, 3):
            session.record(seat, "pass")
        session.record(0, session.state.legal_actions(0)[choice])
        found.append(responses(client, sessions, session))
        scores.add(session.state.scores()[0])
    assert len(scores) > 1
    assert all(each == found[0] for each in found)
    assert json.loads(found[0][0])["frame"]["scores"]["prestige cards"] == [None, 0, None, None]


def test_the_end_shows_the_seed_the_secrets_and_a_review(client, sessions):
    session = until(sit("florence", rounds=2, minimum_values=[7, 10]))
    path = f"/api/sessions/{sessions.add(session)}"
    parts = client.get(path).json()["frame"]["scores"].values()
    assert list(map(sum, zip(*parts, strict=True))) == session.state.scores().tolist()
    review = client.get(f"{path}/review").json()
    assert (review["seed"], len(review["chances"])) == ("3", len(session.positions))
    assert review["chances"][-1] == session.state.win_shares().round(3).tolist()


@pytest.mark.parametrize(("name", "edition"), [(n, e) for n in GAMES for e in editions(n)])
def test_every_legal_move_is_offered_once_and_most_are_on_the_board(name, edition):
    unmarked = set()
    for session in itertools.islice(decisions(sit(name, edition=edition)), 0, None, 3):
        view = views.session_view(session)
        panels = view["frame"]["panels"]
        placed = [move for p in panels if p["tiling"] for move in p["tiling"]["placements"]]
        assert sorted([*view["moves"], *placed]) == sorted(legal(session.state, 1))
        marked = {move for p in panels for target in p["targets"] for move in target["actions"]}
        unmarked |= {move.split()[0] for move in set(view["moves"]) - marked}
        assert view["prompt"] and view["rules"]
    assert unmarked <= {
        "end",
        "consolidate",
        "decline",
        "bid",
        "pass",
        "convert",
        "hold",
        "buy",
        "sell",
        "build",
        "take",
    }


def test_a_tile_lands_on_the_cells_that_were_shown():
    session = until(sit("florence"), "place")
    (tiling,) = (p["tiling"] for p in views.session_view(session)["frame"]["panels"] if p["tiling"])
    for action, cells in tiling["placements"].items():
        after = session.state.copy()
        after.apply(action)
        new = after.record.players[1].covered ^ session.state.record.players[1].covered
        assert new == sum(1 << (6 - row) * 7 + column for column, row in cells)


def test_a_game_with_no_guide_plays_by_buttons(client):
    choice = CHOICE | {"game": "connect_four", "players": 2}
    path = f"/api/sessions/{client.post('/api/sessions', json=choice).json()['id']}"
    view = command(client, path, action="drop 3").json()
    assert (view["log"][0]["text"], view["moves"]["drop 0"]["title"]) == (
        "You: drop 3",
        "drop 0",
    )
    assert view["frame"]["text"].splitlines()[-2][3] == "x"
