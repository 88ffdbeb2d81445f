"""The claims of Gao's talk."""
