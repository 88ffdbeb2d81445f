"""Gao's talk: depths and f-GANs for location, scatter and regression under Huber's model."""
