"""What a partition into concepts is judged by."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from peira.errors import PeiraError, suggest

SCORES = ("category-utility", "information")
ACUITY = 0.5  # in units of a property's spread
MIN_SIZE = 5  # knowledge utility takes concepts of this size or less as leaves


@dataclass(frozen=True)
class Score:
    """The score's name, and the standard deviation below which numbers count as much alike."""

    name: str = SCORES[0]
    acuity: float = ACUITY

    def __post_init__(self) -> None:
        if self.name not in SCORES:
            raise PeiraError(f"There is no score {self.name!r}. {suggest(self.name, SCORES)}")
        if not (isinstance(self.acuity, Real) and 1e-3 <= self.acuity < math.inf):
            raise PeiraError(f"acuity must be a number of 0.001 or more, not {self.acuity!r}.")

    @property
    def entropy(self) -> bool:
        return self.name == "information"


def whole_number(value: object, name: str, least: int = 1) -> int:
    """A setting that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise PeiraError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)
