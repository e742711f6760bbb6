"""The runs so far, as the arrays that models and strategies read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from peira.space.arrays import Floats, Ints, Mask, Points
from peira.space.space import Space
from peira.space.values import Value


@dataclass(frozen=True)
class Evidence:
    """Finished runs in the order they finished, and the points that are spoken for."""

    points: Points
    failed: Mask  # the simulator gave no result
    numbers: Mapping[str, Floats]  # NaN where the run failed
    labels: Mapping[str, Ints]  # indices into `classes`; -1 where the run failed
    classes: Mapping[str, tuple[Value, ...]]  # in order of first appearance
    weights: Floats  # 1, or less for a run that describes the system as it used to be
    pending: Points  # asked for, with no result yet
    taken: Points  # never to be asked for again; holds `points` and `pending`
    seed: int = 0  # fixes the space-filling sequence from one call to the next

    @classmethod
    def of(
        cls,
        space: Space,
        points: Points,
        results: Sequence[Mapping[str, Any] | None],
        *,
        pending: Points | None = None,
        seed: int = 0,
    ) -> Self:
        """Evidence from each point's responses, or None where the simulator failed."""
        points = np.reshape(points, (len(results), len(space.factors)))
        pending = points[:0] if pending is None else np.reshape(pending, (-1, len(space.factors)))
        labels, classes = {}, {}
        for name, label in space.labels.items():
            seen: dict[Value, int] = {}
            codes = [
                -1 if result is None else seen.setdefault(label.read(result[name]), len(seen))
                for result in results
            ]
            labels[name], classes[name] = np.array(codes, dtype=np.int64), tuple(seen)
        return cls(
            points=points,
            failed=np.array([result is None for result in results], dtype=bool),
            numbers={
                name: np.array([np.nan if r is None else r[name] for r in results], dtype=float)
                for name in space.numbers
            },
            labels=labels,
            classes=classes,
            weights=np.ones(len(results)),
            pending=pending,
            taken=np.vstack([points, pending]),
            seed=seed,
        )

    def __len__(self) -> int:
        return len(self.points)

    def passed(self, space: Space) -> Mask:
        """Which runs pass. A run in which the simulator failed does not."""
        passed = ~self.failed
        for name, number in space.numbers.items():
            passed &= number.passes(self.numbers[name])
        for name, label in space.labels.items():
            accepted = np.array([*map(label.accepts, self.classes[name]), False])
            passed &= accepted[self.labels[name]]
        return passed

    def subset(self, rows: Mask | Ints | slice) -> Self:
        """Some of the finished runs. The rest stay taken."""
        return replace(
            self,
            points=self.points[rows],
            failed=self.failed[rows],
            numbers={name: values[rows] for name, values in self.numbers.items()},
            labels={name: codes[rows] for name, codes in self.labels.items()},
            weights=self.weights[rows],
        )

    def awaiting(self, points: Points) -> Self:
        """The same evidence with more points pending."""
        return replace(
            self, pending=np.vstack([self.pending, points]), taken=np.vstack([self.taken, points])
        )
