"""The `gp` model's learner: a few Gaussian processes for each response, weighed by evidence."""

from dataclasses import replace

import numpy as np

from peira.models.gp.classification import Classifier, ClassRuns
from peira.models.gp.crowds import learn
from peira.models.gp.forecasts import LabelProcess, NumberProcess, chance_inside
from peira.models.gp.outliers import tamed
from peira.models.gp.regression import NumberRuns, Regressor
from peira.models.gp.search import Findings
from peira.models.gp.warps import warps_for
from peira.models.learner import Training, filed, found_under
from peira.models.threads import one_thread
from peira.space import Floats, Ints, Mask, Number, Points

_MOST_CLASSES = 24  # any rarer ones are forecast by their frequency alone
_FULL_CARE_UNTIL = 4  # responses or classes


class GaussianProcessLearner:
    """Learns numbers and classes with Gaussian processes."""

    name = "gp"

    def fit_number(self, training: Training, values: Floats, response: Number) -> NumberProcess:
        values, keep = tamed(values, response)
        values, training = values[keep], training.subset(keep)
        centres = training.memory.get("centres", np.empty(0))
        training = replace(training, memory=found_under("number", training.memory))

        def runs_of(rows: Ints) -> NumberRuns:
            some, warps = training.subset(rows), warps_for(values[rows], response, centres)
            return NumberRuns(some.space, some.points, some.weights, values[rows], warps)

        def need(found: Findings[Regressor], points: Points) -> Floats:
            forecast = NumberProcess(found, response, {}).forecast(points)
            return _need(forecast.p_within) if response.limited else forecast.std

        with one_thread():
            found = learn(training, values, runs_of, need, _care(training, 1))
        used = np.array([mode.warp.centre for each in found.accounts for mode in each.modes])
        return NumberProcess(found, response, filed({"number": found.memory}) | {"centres": used})

    def fit_label(self, training: Training, codes: Ints, classes: int) -> LabelProcess:
        counts = np.bincount(codes, minlength=classes)
        common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
        seen = common[counts[common] > 0].tolist()
        rest = seen.pop(0) if len(seen) == 2 else None
        findings = {}
        for code in seen:
            own = replace(training, memory=found_under(f"class {code}", training.memory))
            findings[code] = _learn_class(own, codes == code, _care(training, len(seen)))
        memory = filed({f"class {code}": found.memory for code, found in findings.items()})
        return LabelProcess(findings, rest, counts / len(codes), memory)


def _learn_class(training: Training, inside: Mask, care: float) -> Findings[Classifier]:
    def runs_of(rows: Ints) -> ClassRuns:
        some = training.subset(rows)
        return ClassRuns(some.space, some.points, some.weights, inside[rows].astype(float))

    def need(found: Findings[Classifier], points: Points) -> Floats:
        return _need(chance_inside(found, points))

    with one_thread():
        return learn(training, inside.astype(float), runs_of, need, care)


def _need(chance: Floats) -> Floats:
    return np.sqrt(chance * (1 - chance))


def _care(training: Training, classes: int) -> float:
    return min(1.0, _FULL_CARE_UNTIL / (len(training.space.responses) - 1 + classes))
