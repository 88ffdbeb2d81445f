"""The results of the MoM-GAN paper and of Gao's talk, as computable expressions."""

from bounds import catalogue, symbols
from bounds.engine.orders import Asymptotics, Order
from bounds.engine.parameters import PARAMETERS
from bounds.engine.result import MissingParameterError, Result
from bounds.engine.setting import Setting
from bounds.questions import (
    Answer,
    at_confidence,
    best_K,
    most_outliers,
    required_n,
    smallest_networks,
)
from bounds.rates import minimax_rate, rate, rate_exponent
from bounds.registry import *  # noqa: F403
from bounds.weights import NetworkConstants, measured_parameters, network_constants

__all__ = [
    "PARAMETERS",
    "Answer",
    "Asymptotics",
    "MissingParameterError",
    "NetworkConstants",
    "Order",
    "Result",
    "Setting",
    "at_confidence",
    "best_K",
    "measured_parameters",
    "minimax_rate",
    "most_outliers",
    "network_constants",
    "rate",
    "rate_exponent",
    "required_n",
    "smallest_networks",
    "symbols",
]
__all__ += catalogue.NAMES
