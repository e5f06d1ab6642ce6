"""Is it fair, what wins, and is it tense?"""
