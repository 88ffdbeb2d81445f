"""The estimators. Each describes itself to a study through the hooks of `protocol`."""
