"""Commands that show one game."""

import secrets
from pathlib import Path
from typing import Annotated

from typer import Argument

from experiments.cli.options import Count, File, GameFlags, Spec, with_flags

_SEEDS = 10**9


@with_flags
def play(
    flags: GameFlags,
    seat: Annotated[int | None, Count(help="Your seat; by default 0, which starts.")] = None,
    agent: Annotated[str | None, Spec(help="Who plays the other seats; by default mcts.")] = None,
    seed: Annotated[int | None, Count(help="By default, a new deal.")] = None,
    load: Annotated[Path | None, File(help="Go on with a saved game, as it was set up.")] = None,
) -> None:
    """Play in the terminal against agents."""
    import meeple_sim
    from experiments.play.session import Session, load_session
    from experiments.play.terminal import Terminal
    from experiments.report.wording import rule_changes

    loaded = meeple_sim.load_game(flags.game, flags.players, flags.rules, flags.overrides)
    if load and {seat, seed, flags.players, flags.rules, *(flags.settings or ())} != {None}:
        raise meeple_sim.MeepleError(
            "a saved game has its own settings, so give --load alone, or with --agent"
        )
    if load:
        session = load_session(load, loaded.name, agent)
    else:
        seed = secrets.randbelow(_SEEDS) if seed is None else seed
        session = Session(loaded.new_state(seed), seat or 0, agent or "mcts", seed)
    print(f"{loaded.title}, seed {session.agent.seed}. You have seat {session.seat}.")
    for line in rule_changes(session.state.game):
        print(line)
    if stand_ins := session.state.game.stand_ins:
        print(f"Stand-ins for the printed game's: {'; '.join(stand_ins.values())}.")
    Terminal(session).run()


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder.")],
    game: Annotated[int, Count(help="The number in the 'game' column.")] = 0,
    html: Annotated[Path | None, File(help="Write a page to step through.")] = None,
) -> None:
    """Play one game of a run again, and check it against the stored result."""
    from experiments import load_run
    from experiments.report.narration import final_scores, tell
    from experiments.report.replay import write_replay_page

    found = load_run(run).replay(game)
    if html:
        write_replay_page(found.to_html(), html)
    else:
        positions = list(found.positions())
        for step, (seat, action) in enumerate(found.moves):
            scores = " ".join(f"{score:>3}" for score in positions[step + 1].scores())
            print(f"{step + 1:>4}  seat {seat}  {tell(positions[step], seat, action):<36} {scores}")
    print(*final_scores(found.end, found.agents), sep="\n")
    print("The replay matches the stored result." + (f" Page: {html}" if html else ""))
