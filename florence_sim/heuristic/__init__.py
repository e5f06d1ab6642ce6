"""A prince who prices everything in florins.

`outlook` says what the rounds to come allow, `appraisal` what each thing is then worth, and
`choice` weighs the actions on offer.
"""
