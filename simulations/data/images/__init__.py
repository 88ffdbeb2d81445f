"""Sets of images as targets, and their pollution."""
