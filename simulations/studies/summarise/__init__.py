"""The tables of a study's results."""
