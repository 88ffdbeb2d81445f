"""What a run depends on, which decides whether a stored one may be used again."""
