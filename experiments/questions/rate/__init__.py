"""How strong is an agent?"""
