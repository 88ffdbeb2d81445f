"""Everything random: targets, contamination, distances, MoM-GANs and convergence studies."""

import lazy_loader

from simulations import registry

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=registry.exports())
