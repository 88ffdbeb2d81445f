"""Finds the rows of a table that stand apart from the rest."""
