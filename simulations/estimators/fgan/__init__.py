"""The f-GANs of Gao's talk: JS-GAN and TV-GAN."""
