"""Section 4 of the paper: Algorithm 1 with DCGAN networks, on 28 × 28 images."""
