"""A study's folder."""
