"""What the page is told. Until the end, it is drawn from a sample of the secrets."""

from dataclasses import asdict
from typing import Any

from agents.hints import hints
from experiments.play.review import Reviewer
from experiments.play.session import Session
from experiments.report.wording import rule_changes
from meeple_sim import State
from meeple_sim.engine.canvas import SEAT_COLOURS, Canvas
from meeple_sim.errors import checked_int, require

HINT_SIMS = 1500
HINTS_SHOWN = 3

Json = dict[str, Any]


def revision(session: Session) -> str:
    """Names the position. The person's own moves decide it, so it betrays no secret."""
    own = tuple(entry.action for entry in session.log if entry.seat == session.seat)
    return f"{len(session.log)}:{hash(own):x}"


def session_view(session: Session) -> Json:
    game = session.game
    seat = session.seat
    guide = session.narrator.guide
    state = session.state.determinize(seat)
    now = frame(session, len(session.log))
    placed = {
        name for panel in now["panels"] if panel["tiling"] for name in panel["tiling"]["placements"]
    }
    moves = {
        name: asdict(session.narrator.offer(state, seat, action))
        for action in state.legal_actions(seat)
        if (name := game.action_name(action)) not in placed
    }
    bidding = session.bidding()
    over = session.state.is_terminal
    return {
        "title": game.title,
        "game": game.name,
        "seat": seat,
        "names": session.names,
        "colours": SEAT_COLOURS[: game.players],
        "rules": guide.summary(),
        "notes": _notes(session),
        "revision": revision(session),
        "log": [
            {"seat": each.seat, "round": each.round, "text": each.text} for each in session.log
        ],
        "undoStep": session.undo_steps[-1] if session.undo_steps else None,
        "ranks": session.state.ranks().tolist() if over else None,
        "prompt": "" if over else guide.prompt(state.record, seat),
        "moves": moves,
        "bidding": bidding
        and {
            "least": bidding.amounts[0],
            "most": bidding.amounts[-1],
            "step": bidding.amounts.step,
        },
        "frame": now,
    }


def frame(session: Session, step: int) -> Json:
    """The position after `step` moves."""
    seat = session.seat
    game = session.game
    state = session.positions[checked_int("step", step, 0, len(session.log))]
    # Where nothing else is hidden, a simultaneous turn is public once it is over.
    is_past = state.position.call("round") < session.state.position.call("round")
    openly = session.state.is_terminal or (is_past and not game.definition.hidden_information)
    state, viewer = (state, None) if openly else (state.determinize(seat), seat)
    panels = session.narrator.guide.panels(state.record, seat, openly)
    if not panels and game.definition.pictures.draw:
        panels = {"Board": state.position.draw(viewer)}
    legal = {game.action_name(action) for action in state.legal_actions(seat)}
    return {
        "step": step,
        "round": "The end" if state.is_terminal else session.narrator.round_name(state, step),
        "movers": state.to_move,
        "scores": _scores(session, state, openly),
        "panels": [_panel(title, canvas, legal) for title, canvas in panels.items()],
        "text": "" if panels else state.describe(viewer),
    }


def advice(session: Session) -> Json:
    state = session.state
    seat = session.seat
    require(seat in state.to_move, "there is no move to advise on")
    found = hints(state.determinize(seat), seat, HINT_SIMS, seed=0)[:HINTS_SHOWN]
    has_rivals = session.game.players > 1
    listed = [
        _named(session, state, hint.action) | {"win": hint.win if has_rivals else None}
        for hint in found
    ]
    return {"revision": revision(session), "hints": listed}


def review(session: Session) -> Json:
    require(session.state.is_terminal, "a review waits for the end of the game")
    reviewer = Reviewer(session)
    return {
        "seed": str(session.agent.seed),
        "byExpert": reviewer.chances.by_expert,
        "chances": [reviewer.chances(state).round(3).tolist() for state in session.positions],
        "mistakes": [
            {
                "step": mistake.step,
                "loss": mistake.loss,
                "played": _named(session, session.positions[mistake.step], mistake.played),
                "better": _named(session, session.positions[mistake.step], mistake.better),
            }
            for mistake in reviewer.mistakes()
        ],
    }


def _named(session: Session, state: State, action: int) -> Json:
    title = session.narrator.offer(state, session.seat, action).title
    return {"name": session.game.action_name(action), "title": title}


def _notes(session: Session) -> list[str]:
    game = session.game
    notes = rule_changes(game)
    if game.definition.earlier_editions:
        notes.append(f"This is edition {game.edition} of our rules.")
    if game.stand_ins:
        notes.append(f"Stand-ins for the printed game's: {'; '.join(game.stand_ins.values())}.")
    return notes


def _scores(session: Session, state: State, openly: bool) -> dict[str, list[int | None]]:
    """By part and seat. None is a secret."""
    hidden = () if openly else session.narrator.secret_parts
    return {
        part.replace("_", " "): [
            None if part in hidden and seat != session.seat else int(points)
            for seat, points in enumerate(by_seat)
        ]
        for part, by_seat in state.score_parts().items()
    }


def _panel(title: str, canvas: Canvas, legal: set[str]) -> Json:
    targets = [
        vars(target) | {"actions": actions}
        for target in canvas.targets
        if (actions := [name for name in target.actions if name in legal])
    ]
    tiling = canvas.tiling and vars(canvas.tiling) | {
        "placements": {name: at for name, at in canvas.tiling.placements.items() if name in legal}
    }
    size = {"width": canvas.width, "height": canvas.height}
    return {
        "title": title,
        "svg": canvas.to_svg(title),
        **size,
        "targets": targets,
        "tiling": tiling,
    }
