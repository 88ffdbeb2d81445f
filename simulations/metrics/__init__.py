"""What a study measures on each fit."""
