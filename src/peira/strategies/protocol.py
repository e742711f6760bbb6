"""What a strategy is: it chooses the next points to run."""

from typing import Protocol, runtime_checkable

import numpy as np

from peira.models.protocol import FittedModel
from peira.space import Evidence, Points, Space


@runtime_checkable
class Strategy(Protocol):
    """A way to choose experiments. It holds settings only, and never sees the study or store."""

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        """`n` distinct points that the space allows and that are not in `evidence.taken`.

        Fewer than `n` means that the space is used up.
        """
