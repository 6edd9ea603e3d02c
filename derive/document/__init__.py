"""Turns files into prose, formulas and declarations, and formulas into chains of tokens."""
