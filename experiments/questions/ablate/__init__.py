"""Does X matter?"""
