"""Factors, responses, constraints and their encoding as arrays."""

from peira.space.arrays import Floats, Ints, Mask, Points, distinct, fingerprints
from peira.space.evidence import Evidence
from peira.space.factors import Factor, Levels, Range
from peira.space.responses import Label, Number, Response
from peira.space.space import Space
from peira.space.values import Value

__all__ = [
    "Evidence",
    "Factor",
    "Floats",
    "Ints",
    "Label",
    "Levels",
    "Mask",
    "Number",
    "Points",
    "Range",
    "Response",
    "Space",
    "Value",
    "distinct",
    "fingerprints",
]
