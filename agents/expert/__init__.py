"""The expert: a panel of small value networks, the look-ahead that plays them, and TD learning."""
