"""Fitted models, and the head start that one fit hands the next."""

import io
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from peira.models.catalogue import model_from
from peira.models.protocol import FittedModel, Memory, Model, Prediction
from peira.space import Evidence, Points, Space
from peira.study.store import Store

_FIT = 0  # the random stream of fits


class Fits:
    """Fits a study's model. Asking for a fit has no effect on any later one."""

    def __init__(self, space: Space, store: Store, model: object, seed: int) -> None:
        self._space, self._store, self._choice, self._seed = space, store, model, seed
        self._latest: dict[str, tuple[object, FittedModel]] = {}
        self._lock = threading.RLock()

    @cached_property
    def model(self) -> Model:
        return model_from(self._choice)

    def warm(self, evidence: Evidence, use: str = "map") -> FittedModel:
        """A fit from the stored head start. The latest for each `use` is kept."""
        return self._fit(use, evidence, self._store.blob("memory"))

    def cold(self, evidence: Evidence) -> FittedModel:
        """A fit that knows nothing of any other run, not even through a head start."""
        return self._fit("past", evidence, None)

    def remember(self, model: FittedModel) -> None:
        """Store a fit's head start."""
        self._store.put_blob("memory", pack(model.memory))

    def _fit(self, use: str, evidence: Evidence, stored: bytes | None) -> FittedModel:
        arrays = [evidence.points, evidence.failed, evidence.weights]
        arrays += [*evidence.numbers.values(), *evidence.labels.values()]
        key = ([array.tobytes() for array in arrays], evidence.classes, stored)
        with self._lock:
            if use not in self._latest or self._latest[use][0] != key:
                rng = np.random.default_rng([self._seed, _FIT, len(evidence)])
                self._latest[use] = key, self.model.fit(self._space, evidence, unpack(stored), rng)
            return self._latest[use][1]


class Lazy:
    """A fitted model that is only fitted if it turns out to be used."""

    def __init__(self, fit: Callable[[], FittedModel]) -> None:
        self._fit = fit
        self.used: FittedModel | None = None

    @property
    def name(self) -> str:
        return self._model().name

    @property
    def memory(self) -> Memory:
        return self._model().memory

    def predict(self, points: Points) -> Prediction:
        return self._model().predict(points)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model(), name)

    def _model(self) -> FittedModel:
        if self.used is None:
            self.used = self._fit()
        return self.used


def pack(arrays: Memory) -> bytes:
    """Named arrays as bytes that hold no Python objects."""
    buffer = io.BytesIO()
    np.savez(buffer, *arrays.values(), names=np.array(list(arrays), dtype=str))
    return buffer.getvalue()


def unpack(stored: bytes | None) -> Memory:
    """The arrays that `pack` was given."""
    if stored is None:
        return {}
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        return {str(name): arrays[f"arr_{index}"] for index, name in enumerate(arrays["names"])}
