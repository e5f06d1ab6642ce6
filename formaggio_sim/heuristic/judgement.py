"""The heuristic's estimates, as opposed to rules. They were fitted by self-play.

A price is in units of `Rules.cheese_points`. Each venue's mechanism has its own estimates.
"""

# The clock.
TURNS_PER_CHEESE = 1.1  # for whoever is nearest to running out
CHEESES_PER_LIVESTOCK = 0.21  # that a player is about to put
HORIZON = 10.0  # turns left at which plans count in full
THIS_TURN = 0.3  # what is left of it
TEMPO = 0.27  # the price of placing any cheese at all

# The price of a later turn that a worker misses.
WORKER_TURN = 0.25
LONG_ABSENCE = 0.24  # more, for each turn that it misses
SHORT_HANDED = 0.41  # more, for each other worker who is away then
IDLE_BARN = 0.25  # more, with a barn to work in
ORDER_WAITING = 0.039  # more, for each open order of its type

# With T turns left, a resource is used with the chance T / (T + DELAY + QUEUE * those held).
LIVESTOCK_USE = 2.5  # the price of a parlour's cheese
LIVESTOCK_DELAY = 0.56
LIVESTOCK_QUEUE = 0.079
ORDER_USE = 8.8  # times the next order's points, since a hand of them widens every choice
ORDER_DELAY = 6.9
ORDER_QUEUE = 11.0
STRUCTURE_USE = 0.8  # times the best return on a structure token
STRUCTURE_DELAY = 0.97
STRUCTURE_QUEUE = 0.18
FRUIT_USE = 0.63  # the price of a wider choice of spaces
FRUIT_GROWTH = 1.4  # times the points for fruit, for each icon covered
FRUIT_DELAY = 0.49
FRUIT_QUEUE = 4.0

# Keeping a parlour for a better moment.
PATIENCE = 2.8  # turns left at which waiting is worth half
PARLOUR_KEPT = 2.1  # the price of using it now
LIVESTOCK_KEPT = 1.0  # more, for each livestock

# Structures: the price, for each turn left, of each resource that they give.
BARN_YIELD = 0.4
DOCK_YIELD = 0.057
GREENHOUSE_YIELD = 0.027
SPENDING_RATE = 1.0  # of the headquarters' resource, in a turn

ICONS_TO_COME = 0.73  # icons of the other kind that a player will yet cover, early in the game
