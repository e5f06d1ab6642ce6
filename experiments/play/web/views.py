"""What the page is told. Until the end, it is drawn from a sample of the secrets.

The page counts steps in the log that its viewer may see, so even their number betrays nothing.
"""

import hashlib
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from experiments.play.coach import Coach
from experiments.play.session import Session
from experiments.report.narration import Narrator
from experiments.report.replay import picture_of
from experiments.report.wording import rule_changes
from meeple_sim import State
from meeple_sim.engine import NO_ROUNDS
from meeple_sim.engine.canvas import SEAT_COLOURS, Canvas
from meeple_sim.engine.guide import PlayerNames
from meeple_sim.engine.sheets import columns_of
from meeple_sim.errors import checked_int, require

_CURTAIN_LINES = 3  # of the log

Json = dict[str, Any]


def revision(session: Session) -> str:
    """Names the position, from no more than its viewer knows."""
    seat = session.seat
    own = [entry.action for entry in session.log if entry.seat == seat]
    return hashlib.sha256(ascii((seat, own, session.told())).encode()).hexdigest()[:16]


def curtain(session: Session) -> Json:
    """In place of the view, for anyone but the person who is to move. All of it is public."""
    latest = session.seen_steps()[-_CURTAIN_LINES:]
    is_public = not session.game.definition.simultaneous
    return {
        "title": session.game.title,
        "players": _players(session),
        "curtain": session.seat,
        "told": [session.log[step].public for step in latest if is_public],
    }


def session_view(session: Session) -> Json:
    game = session.game
    seat = session.seat
    guide = session.narrator.guide
    state = session.state.determinize(seat)
    entries = [session.log[step] for step in session.seen_steps()]
    now = frame(session, len(entries))
    placed = {
        name for panel in now["panels"] if panel["tiling"] for name in panel["tiling"]["placements"]
    }
    moves = {
        name: asdict(session.narrator.offer(state, seat, action))
        for action in state.legal_actions(seat)
        if (name := game.action_name(action)) not in placed
    }
    view = {
        "title": game.title,
        "game": game.name,
        "seat": seat,
        "players": _players(session),
        "rules": guide.summary(),
        "notes": _notes(session),
        "revision": revision(session),
        "log": [
            {"seat": each.seat, "round": each.round, "text": each.text(seat)} for each in entries
        ],
        "canUndo": bool(session.undo_steps),
        "moves": moves,
        "frame": now,
    }
    if session.state.is_terminal:
        ranks = session.state.ranks().tolist()
        return view | {"ranks": ranks, "reckoning": session.narrator.reckoning(session.state)}
    bidding = session.bidding()
    obstacles = guide.obstacles(state.record, seat)
    return view | {
        "prompt": guide.prompt(state.record, seat),
        "warning": guide.warning(state.record, seat),
        # A house rule may allow what the game's own words forbid.
        "obstacles": {name: reason for name, reason in obstacles.items() if name not in moves},
        "bidding": bidding
        and {
            "least": bidding.amounts[0],
            "most": bidding.amounts[-1],
            "step": bidding.amounts.step,
        },
    }


def frame(session: Session, step: int) -> Json:
    """The position after `step` of the moves that the viewer knows of."""
    seat = session.seat
    game = session.game
    narrator = session.narrator
    ends = [0, *(each + 1 for each in session.seen_steps())]
    state = session.positions[ends[checked_int("step", step, 0, len(ends) - 1)]]
    if session.state.is_terminal:  # a review shows each person's decisions from their own seat
        seat = min(session.people.keys() & state.to_move or [seat])
    number = state.position.call("round")
    # Where nothing else is hidden, a simultaneous turn is public once it is over.
    is_past = number < session.state.position.call("round")
    openly = session.state.is_terminal or (is_past and not game.definition.hidden_information)
    state = state if openly else state.determinize(seat)
    panels = narrator.panels(state, seat, openly)
    legal = {game.action_name(action) for action in state.legal_actions(seat)}
    return {
        "step": step,
        "round": round_name(narrator, state, step),
        "track": [] if number == NO_ROUNDS else narrator.guide.track(state.record),
        "roundNumber": number,
        "movers": state.to_move,
        "scores": known_scores(narrator, state, range(game.players) if openly else [seat]),
        "panels": [
            picture_of(title, canvas, column) | _marks(canvas, legal)
            for (title, canvas), column in zip(panels.items(), columns_of(panels), strict=True)
        ],
        "text": "" if panels else state.describe(None if openly else seat),
    }


def round_name(narrator: Narrator, state: State, step: int) -> str:
    return "The end" if state.is_terminal else narrator.round_name(state, step)


def known_scores(
    narrator: Narrator, state: State, open_seats: Collection[int]
) -> dict[str, list[int | None]]:
    """By part and seat. None is a secret."""
    return {
        part.replace("_", " "): [
            None if part in narrator.secret_parts and seat not in open_seats else int(points)
            for seat, points in enumerate(by_seat)
        ]
        for part, by_seat in state.score_parts().items()
    }


def advice(session: Session) -> Json:
    state = session.state
    seat = session.seat
    require(seat in state.to_move, "there is no move to advise on")
    has_rivals = session.game.players > 1
    listed = [
        _named(session, state, seat, hint.action) | {"win": hint.win if has_rivals else None}
        for hint in Coach(session).hints(state, seat)
    ]
    return {"revision": revision(session), "hints": listed}


def review(session: Session) -> Json:
    require(session.state.is_terminal, "a review waits for the end of the game")
    coach = Coach(session)
    chances = coach.chances()
    return {
        "seed": str(session.agent.seed),
        "byExpert": chances.by_expert,
        "chances": [chances(state).round(3).tolist() for state in session.positions],
        "mistakes": [
            {
                "step": each.step,
                "seat": each.seat,
                "loss": each.loss,
                "played": _named(session, session.positions[each.step], each.seat, each.played),
                "better": _named(session, session.positions[each.step], each.seat, each.better),
            }
            for each in coach.mistakes()
        ],
    }


def describe_player(names: PlayerNames, seat: int) -> Json:
    return {"name": names[seat], "initial": names.initial(seat), "colour": SEAT_COLOURS[seat]}


def _players(session: Session) -> list[Json]:
    return [
        describe_player(session.narrator.names, seat) | {"agent": agent}
        for seat, agent in enumerate(session.roles)
    ]


def _named(session: Session, state: State, seat: int, action: int) -> Json:
    title = session.narrator.offer(state, seat, action).title
    return {"name": session.game.action_name(action), "title": title}


def _notes(session: Session) -> list[str]:
    game = session.game
    notes = rule_changes(game)
    if game.definition.earlier_editions:
        notes.append(f"This is edition {game.edition} of our rules.")
    if game.stand_ins:
        notes.append(f"Stand-ins for the printed game's: {'; '.join(game.stand_ins.values())}.")
    return notes


def _marks(canvas: Canvas, legal: set[str]) -> Json:
    tiling = canvas.tiling and vars(canvas.tiling) | {
        "placements": {name: at for name, at in canvas.tiling.placements.items() if name in legal}
    }
    return {"targets": [vars(target) for target in canvas.targets], "tiling": tiling}
