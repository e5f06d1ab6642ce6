"""Commands that show one game."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from experiments.cli.options import Count, File, Spec, with_flags
from experiments.options import Flag, GameOptions, option

if TYPE_CHECKING:
    from experiments.play.session import Session


class _Flags(GameOptions):
    game: str = option(
        "A name from 'meeple list'. With --web, the page can ask.", Flag(str, "[GAME]"), default=""
    )


@with_flags
def play(
    flags: _Flags,
    seat: Annotated[
        list[int] | None,
        Count(help="Your seat; by default 0. Repeat it for several people at one screen."),
    ] = None,
    name: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A name for each --seat, in that order.")
    ] = None,
    agent: Annotated[
        str | None, Spec(help="Who plays the other seats; by default expert, or else mcts.")
    ] = None,
    seed: Annotated[int | None, Count(help="By default, a new deal.")] = None,
    load: Annotated[Path | None, File(help="Go on with a saved game, as it was set up.")] = None,
    web: Annotated[bool, Option("--web", help="Play on the board, in a browser.")] = False,
    port: Annotated[int | None, Count(help="For --web; by default, any that is free.")] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="For --web: print the address, and open nothing.")
    ] = False,
) -> None:
    """Play against agents or each other, in the terminal or in a browser."""
    from experiments.play.saves import load_session
    from experiments.play.session import SEEDS, Session, default_agent
    from experiments.runner.options import game_for
    from meeple_sim.agent.specs import parse_spec
    from meeple_sim.errors import require

    game = flags.game
    given = (seat, name, seed, flags.players, flags.rules, flags.overrides)
    is_set_up = any(each is not None for each in given)
    require(web or (port is None and not no_browser), "--port and --no-browser go with --web")
    require(
        not (load and is_set_up),
        "a saved game has its own settings, so give --load alone, or with --agent",
    )
    require(bool(game or load or (web and not is_set_up)), "name a game from 'meeple list'")
    seats = seat or [0]
    names = name or [""] * len(seats)
    require(len(set(seats)) == len(seats), "each --seat must be a different one")
    require(len(names) == len(seats), "give one --name for each --seat, or none")
    session = load_session(load, game or None, agent) if load else None
    if game and not session:
        loaded = game_for(flags, [agent])
        seed = secrets.randbelow(SEEDS) if seed is None else seed
        people = dict(zip(seats, names, strict=True))
        session = Session(loaded.new_state(seed), people, agent or default_agent(loaded), seed)
    if web:
        from experiments.play.web.lobby import Lobby
        from experiments.play.web.server import listen, serve

        lobby = Lobby(agent=agent and parse_spec(agent).label)
        if session:
            lobby = Lobby(session.game, session.agent.spec if agent or load else None)
        with listen(port) as listener:
            serve(listener, lobby, session, browse=not no_browser)
    elif session:
        _play_in_terminal(session)


def _play_in_terminal(session: "Session") -> None:
    from experiments.play.terminal import Terminal
    from experiments.report.wording import rule_changes

    game = session.game
    edition = f", edition {game.edition}" if game.definition.earlier_editions else ""
    seats = (f"{name} in seat {seat}" for seat, name in enumerate(session.names))
    print(f"{game.title}{edition}, seed {session.agent.seed}: {', '.join(seats)}.")
    for line in rule_changes(game):
        print(line)
    if game.stand_ins:
        print(f"Stand-ins for the printed game's: {'; '.join(game.stand_ins.values())}.")
    Terminal(session).run()


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, or a saved game.")],
    game: Annotated[int, Count(help="The number in the 'game' column.")] = 0,
    html: Annotated[Path | None, File(help="Write a page to step through.")] = None,
    code: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Its game, if that is not installed.")
    ] = None,
) -> None:
    """Go through one game again. A run's is checked against its stored result."""
    from experiments import load_run
    from experiments.play.saves import load_replay
    from experiments.report.narration import final_scores
    from experiments.report.replay import write_replay_page
    from meeple_sim.engine.setup import find_game

    if code:
        find_game(code)
    found = load_replay(run) if run.is_file() else load_run(run).replay(game)
    if html:
        write_replay_page(found.to_html(), html)
    else:
        _, *positions = found.positions()
        for step, (told, after) in enumerate(zip(found.log(), positions, strict=True)):
            scores = " ".join(f"{score:>3}" for score in after.scores())
            print(f"{step + 1:>4}  {told:<70} {scores}")
    print(*final_scores(found.end, found.agents, found.names), sep="\n")
    checked = [] if run.is_file() else ["The replay matches the stored result."]
    print(*checked, *([f"Page: {html}"] if html else []))
