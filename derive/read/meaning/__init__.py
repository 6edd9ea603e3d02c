"""Gives a parse its meaning in a scope: a typed tree, with shapes inferred where none are declared."""
