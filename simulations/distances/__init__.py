"""Distances between point sets, and errors of generators."""
