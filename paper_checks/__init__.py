"""Verdicts on the claims of the sources. No claim is defined yet."""
