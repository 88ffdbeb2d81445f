"""The error of a generator or a sample against a law, from as many points as it takes."""
