"""Reads a user's table of points. What is ambiguous is refused, with its cause and an option."""

from simulations.tables.reading import read_table

__all__ = ["read_table"]
