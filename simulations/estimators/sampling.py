"""The randomness of a fitted estimator's `sample`."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from simulations.validation import Seed, random_generator


class Sampling:
    """Successive samples continue one stream, which the fit's own seed starts."""

    def _seed_sampling(self, seed: int | None) -> None:
        self._sampling_rng = np.random.default_rng(seed)

    def _rng_for(self, random_state: Seed) -> np.random.Generator:
        check_is_fitted(self)
        return self._sampling_rng if random_state is None else random_generator(random_state)
