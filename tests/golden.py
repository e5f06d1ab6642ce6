"""Golden games: readable records that pin each game's rules version.

``python -m tests.golden GAME`` writes the files that any edition lacks. It never rewrites
one: a change that breaks a golden game is a fault, or it needs a new edition.
"""

import hashlib
import sys

from tests.support import ROOT, legal, load_edition, moves, tables

SEED = 2009


def golden_path(game):
    return ROOT / "tests" / game.name / "golden" / f"v{game.version}-{game.players}p.txt"


def _digest(state, seat):
    seen = (
        repr(sorted(legal(state, seat))).encode() + (state.observe(seat) * 1024).round().tobytes()
    )
    return hashlib.sha256(seen).hexdigest()[:6]


def transcript(game, actions=None):
    """A game as text: the heuristic's, or the one that these action names make."""
    state = game.new_state(SEED)
    lines = [
        f"# {game.title}, rules version {game.version}, {game.players} players, seed {SEED}",
        "# seat | action | scores before it | digest of the seat's legal actions and observation",
    ]
    for seat, action in moves(state, SEED) if actions is None else _given(state, actions):
        scores = " ".join(map(str, state.scores()))
        lines.append(f"{seat} | {game.action_name(action):<28} | {scores} | {_digest(state, seat)}")
    results = {**state.score_parts(), "score": state.scores(), "win": state.win_shares().round(3)}
    lines += [f"# {name}: {' '.join(map(str, values))}" for name, values in results.items()]
    lines.append(f"# over: {state.is_terminal}")
    return "\n".join(lines) + "\n"


def _given(state, actions):
    for action in actions:
        yield state.current_player, action
        state.apply(action)


def check(game):
    stored = golden_path(game).read_text(encoding="utf-8")
    actions = [line.split("|")[1] for line in stored.splitlines() if not line.startswith("#")]
    assert transcript(game, actions).splitlines() == stored.splitlines()


if __name__ == "__main__":
    for edition, players in tables(sys.argv[1]):
        game = load_edition(sys.argv[1], edition, players)
        path = golden_path(game)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.write_text(transcript(game), encoding="utf-8")
            print(f"wrote {path.relative_to(ROOT)}")
