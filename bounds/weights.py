"""The constants of A.3, read from a network's weights."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

Layers = Sequence[ArrayLike | tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True)
class NetworkConstants:
    """The norms that assumption A.3 bounds, and the size, of one network.

    Attributes
    ----------
    r : float
        The Frobenius norm of all weights and biases together.
    M : float
        The largest singular value of any layer.
    depth : int
        The number of hidden layers.
    width : int
        The number of units in the widest hidden layer.
    log_lipschitz : float
        The logarithm of `lipschitz`, which a deep network may take beyond float64.
    lipschitz : float
        The product of the layers' top singular values. Under ReLU it bounds the Lipschitz constant.
    """

    r: float
    M: float
    depth: int
    width: int
    log_lipschitz: float

    @property
    def lipschitz(self) -> float:
        """The product of the layers' top singular values: a Lipschitz bound under ReLU."""
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_lipschitz))


def network_constants(layers: Layers) -> NetworkConstants:
    """Read a network's norms and size from its weights.

    Parameters
    ----------
    layers : sequence
        Two or more layers, from the input on. Each is a matrix of shape (outputs, inputs), or a
        pair of such a matrix and its biases.

    Returns
    -------
    NetworkConstants
        The norms r and M, the depth, the width and a Lipschitz bound.

    Examples
    --------
    >>> network_constants([np.diag([3.0, 4.0]), [[0.0, 12.0]]]).r
    13.0
    """
    if not isinstance(layers, Iterable):
        raise ValueError(f"a network must be a list of layers, got {layers!r}")
    weights, biases = [], []
    for index, layer in enumerate(layers):
        weight, bias = _split(layer)
        weights.append(_finite(index, weight, dimensions=2))
        if bias is not None:
            biases.append(_finite(index, bias, dimensions=1))
            if len(biases[-1]) != len(weights[-1]):
                raise ValueError(
                    f"layer {index} needs {len(weights[-1])} biases, got {len(biases[-1])}"
                )
    shapes = [weight.shape for weight in weights]
    if len(shapes) < 2 or any(first[0] != second[1] for first, second in pairwise(shapes)):
        raise ValueError(
            "a network needs two or more layers of shape (outputs, inputs), each feeding the next, "
            f"got {shapes}"
        )
    singular = np.array([linalg.svdvals(weight)[0] for weight in weights])
    return NetworkConstants(
        r=math.hypot(*(linalg.norm(part.ravel()) for part in weights + biases)),
        M=float(singular.max()),
        depth=len(weights) - 1,
        width=max(outputs for outputs, _ in shapes[:-1]),
        log_lipschitz=float(np.log(singular).sum()) if singular.all() else -math.inf,
    )


def measured_parameters(critic: Layers, generator: Layers | None = None) -> dict[str, Any]:
    """Read parameters for a `Setting` from trained networks.

    A bound needs its r and M fixed before the data are seen. Results that rest on these measured
    ones are therefore marked as no guarantee.

    Parameters
    ----------
    critic : sequence
        The critic's layers, as for `network_constants`.
    generator : sequence, optional
        The generator's layers.

    Returns
    -------
    dict
        The larger `r` and `M` of the networks, each one's depth and width, and `norms_measured=1`.
    """
    networks = {"D": critic} if generator is None else {"D": critic, "G": generator}
    parameters: dict[str, Any] = {"r": 0.0, "M": 0.0, "norms_measured": 1}
    for name, layers in networks.items():
        constants = network_constants(layers)
        parameters["r"] = max(parameters["r"], constants.r)
        parameters["M"] = max(parameters["M"], constants.M)
        parameters |= {f"L_{name}": constants.depth, f"N_{name}": constants.width}
    return parameters


def _split(layer: Any) -> tuple[Any, Any]:
    paired = isinstance(layer, tuple | list) and len(layer) == 2 and np.ndim(layer[0]) == 2
    return (layer[0], layer[1]) if paired else (layer, None)


def _finite(index: int, values: Any, dimensions: int) -> NDArray[np.float64]:
    needed = f"layer {index} needs a {dimensions}-dimensional array of finite real numbers"
    try:
        array = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{needed}: {error}") from None
    if array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        raise ValueError(f"{needed}, got shape {array.shape} or a value that is not finite")
    return array
