"""Which rules are fair?"""
