"""Targets on the unit cube, and ways to contaminate samples from them."""
