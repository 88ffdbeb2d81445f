"""The `momgan` command."""
