"""Formulas of the MoM-GAN paper (Xie, Xu, Yao and Zhang)."""

from bounds.rates import rate, rate_exponent

__all__ = ["rate", "rate_exponent"]
