"""Exact transport between two point sets."""
