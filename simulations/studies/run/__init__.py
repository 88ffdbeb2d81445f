"""Cuts a study into tasks, and does them here, on workers or on a cluster."""
