"""Luck or skill?"""
