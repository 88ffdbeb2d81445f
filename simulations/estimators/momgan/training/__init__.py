"""The training loop of a MoM-GAN, and its generators."""
