import numpy as np
import pytest

from peira import Number, Range
from peira.models.protocol import NumberForecast, Prediction
from peira.space import Space
from peira.strategies.audit import audits

LINE = Space({"x": Range(0, 1)}, {"y": Number(max=0)})


class DoubtsTheFirstTenth:
    def predict(self, points):
        x = points[:, 0]
        return Prediction({"y": NumberForecast(x, x, np.where(x < 0.1, 0.5, 1.0))}, {}, 0 * x)


def test_audits_follow_doubt_with_a_floor_and_their_weights_undo_that():
    rng = np.random.default_rng(0)
    draws = [audits(LINE, DoubtsTheFirstTenth(), np.empty((0, 1)), 10, rng) for _ in range(300)]
    x, weights = (np.concatenate(part).ravel() for part in zip(*draws, strict=True))
    assert np.mean(x < 0.1) == pytest.approx(0.82, abs=0.03)
    assert np.mean(weights * (x < 0.1)) == pytest.approx(0.1, abs=0.01)
    assert np.mean(weights * (x > 0.5)) == pytest.approx(0.5, abs=0.08)
