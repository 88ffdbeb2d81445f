"""Describe, run, store and summarise convergence studies."""
