"""The heuristic's estimates, as opposed to rules. They were fitted by self-play."""

# Time.
TURNS_PER_CHEESE = 1.0  # for whoever is nearest to running out
HORIZON = 10.0  # turns left at which a plan is as good as sure to pay
WORKER_TURN = 1.0  # points for a worker's later turn
SHORT_HANDED = 0.3  # more, for each other worker who is away then
ORDER_WAITING = 0.1  # more, for each open order of the worker's type
LAST_TOKENS = 1.0  # points for a cheese token, to the player who has the fewest

# Resources. One is used with the chance T / (T + DELAY + QUEUE * held), T being the turns left.
LIVESTOCK_USE = 1.5  # points
LIVESTOCK_DELAY = 1.0
LIVESTOCK_QUEUE = 0.1
LIVESTOCK_KEPT = 0.3  # points for keeping one for a better parlour
ORDER_USE = 1.0  # of the points for the next orders
ORDER_DELAY = 3.0
ORDER_QUEUE = 1.0
ORDER_KEPT = 0.3  # of an order's points, which a later cheese would earn anyway
STRUCTURE_USE = 1.0  # of the best return on a structure token
STRUCTURE_DELAY = 1.0
STRUCTURE_QUEUE = 0.2
STRUCTURE_KEPT = 0.3  # of that return, for keeping a token
FRUIT_USE = 1.5  # points for the wider choice of spaces
FRUIT_GROWTH = 0.4  # of the points for an icon, for each one covered
FRUIT_DELAY = 1.0
FRUIT_QUEUE = 1.5
FRUIT_KEPT = 0.7  # points for keeping one for a later icon
ICONS_TO_COME = 1.5  # of the other kind, in a whole game
ICON_BALANCE = 0.2  # points for each icon by which this kind trails the other

# Structures: points a turn for each resource that they give.
BARN_YIELD = 0.4
DOCK_YIELD = 0.3
GREENHOUSE_YIELD = 0.3
SPENDING_RATE = 0.4  # of the headquarters' resource, each turn

# Venues. A promise is the weight of what a cheese may come to score, early in the game.
VINTAGE_PROMISE = 0.5
LINE_PROMISE = 0.5
CANAL_PROMISE = 0.4
SHARED_CANAL = 1.0  # of a gondola's mean points, when it serves two cheeses
REGION_DOUBT = 0.8  # how little today's standing counts
REGION_DOUBT_LATE = 0.2  # the same on the last turn, whose moves are hidden
REGION_PROMISE = 0.3  # of the token, for one influence in a close race
REGION_SPREAD = 3.0  # the squared lead at which a race is half as close
SAFE_LEAD = 0.5
SPITE = 0.5  # for points given to rivals
