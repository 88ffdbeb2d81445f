"""The cases of everything.py. Importing a module adds its cases to `CASES`."""

from cases import commands, data, distances, formulas, huber, images, reports, studies, training
from cases.case import CASES, Command, Unavailable

__all__ = [
    "CASES",
    "Command",
    "Unavailable",
    "commands",
    "data",
    "distances",
    "formulas",
    "huber",
    "images",
    "reports",
    "studies",
    "training",
]
