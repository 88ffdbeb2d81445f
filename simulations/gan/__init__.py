"""Median-of-means GANs on small ReLU networks, trained as stacks of replicas."""
