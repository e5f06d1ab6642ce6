"""A cheesemaker who prices each action in points, net of the worker's time that it takes.

`outlook` says what time and resources are worth, `appraisal` what a cheese adds, and
`choice` weighs the actions on offer. Points come from the rules; `judgement` holds the rest.
"""
