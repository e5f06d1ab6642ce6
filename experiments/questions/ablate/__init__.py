"""Does X matter? This package is the one to copy for a new question.

``options.py`` declares the arguments, from which the command is made. ``study.py`` plays the games
and measures them, and ``result.py`` holds what it found. ``page.py`` lays that out, in the words of
``sentences.jinja``. One line in ``experiments/__init__.pyi`` makes the function public.
"""
