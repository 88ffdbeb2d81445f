"""Targets, and ways to contaminate samples from them."""
