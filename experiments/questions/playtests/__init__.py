"""Do the agents play like your people? Score sheets of real games, beside simulated ones."""
