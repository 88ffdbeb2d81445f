"""The results of the MoM-GAN paper and of Gao's talk, as computable expressions."""

from bounds import symbols
from bounds.lemmas import lemma_3_2, lemma_6_1, lemma_6_2
from bounds.orders import Asymptotics, Order
from bounds.propositions import corollary_3_1, proposition_3_1, proposition_3_2
from bounds.questions import (
    Answer,
    at_confidence,
    best_K,
    most_outliers,
    required_n,
    smallest_networks,
)
from bounds.rates import minimax_rate, rate, rate_exponent
from bounds.result import MissingParameterError, Result
from bounds.setting import Setting
from bounds.sharp import sharp_bound
from bounds.symbols import PARAMETERS
from bounds.talk import TALK_RATES, depth_deviation, talk_rate
from bounds.theorem import lemma_3_1, theorem_3_1
from bounds.weights import NetworkConstants, measured_parameters, network_constants

__all__ = [
    "PARAMETERS",
    "TALK_RATES",
    "Answer",
    "Asymptotics",
    "MissingParameterError",
    "NetworkConstants",
    "Order",
    "Result",
    "Setting",
    "at_confidence",
    "best_K",
    "corollary_3_1",
    "depth_deviation",
    "lemma_3_1",
    "lemma_3_2",
    "lemma_6_1",
    "lemma_6_2",
    "measured_parameters",
    "minimax_rate",
    "most_outliers",
    "network_constants",
    "proposition_3_1",
    "proposition_3_2",
    "rate",
    "rate_exponent",
    "required_n",
    "sharp_bound",
    "smallest_networks",
    "symbols",
    "talk_rate",
    "theorem_3_1",
]
