"""Median-of-means GANs on small ReLU networks."""
