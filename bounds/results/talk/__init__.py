"""The results of Gao's talk "Robust Estimation and Generative Adversarial Nets" (IPAM, 2019)."""
