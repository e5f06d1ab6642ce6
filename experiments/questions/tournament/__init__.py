"""Who is stronger?"""
