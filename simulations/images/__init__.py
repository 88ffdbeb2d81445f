"""Section 4 of the paper: Algorithm 1 with DCGAN networks, on polluted 28 × 28 images."""
