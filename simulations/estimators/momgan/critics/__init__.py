"""The critics of a MoM-GAN."""
