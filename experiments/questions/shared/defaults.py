"""Defaults that the commands' help also states. Nothing heavy may be imported here."""

USUAL_AGENT = "expert"
LADDER_AGENT = "mcts:sims=8"
LADDER_RUNGS = 3
LADDER_GAMES = 200
TOURNAMENT_GAMES = 1000
TUNE_TRIALS = 60
WORTH_MARGIN = 25.0
AIMS = ("wins", "points")  # of a best response; the first is the default
