"""The Hölder IPM between two point sets, and its spline surrogate."""
