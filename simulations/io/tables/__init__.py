"""Reads a user's table of points. What is ambiguous is refused, with its cause and an option."""
