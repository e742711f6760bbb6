"""A model that knows the truth, so that an explanation can be checked apart from any learning."""

from dataclasses import dataclass

import numpy as np

from peira.explain.survey import Survey
from peira.models.protocol import LabelForecast, NumberForecast, Prediction
from peira.space import Evidence, Space


@dataclass
class Oracle:
    space: Space
    function: object  # columns by factor -> columns by response; labels as indices into `classes`
    crashes: object = None
    classes: tuple = ()
    name: str = "oracle"

    def predict(self, points):
        columns = dict(zip(self.space.factors, points.T, strict=True))
        values = self.function(**columns)
        numbers = {
            name: NumberForecast(
                values[name] * 1.0, np.zeros(len(points)), response.passes(values[name]) * 1.0
            )
            for name, response in self.space.numbers.items()
        }
        labels = {}
        for name, label in self.space.labels.items():
            chances = np.eye(len(self.classes))[values[name] * 1]
            accepted = np.array([label.accepts(each) for each in self.classes]) * 1.0
            labels[name] = LabelForecast(self.classes, chances, chances @ accepted)
        failure = self.crashes(**columns) * 1.0 if self.crashes else np.zeros(len(points))
        return Prediction(numbers, labels, failure)


def known(factors, responses, function, *, constraints=(), pool=None, runs=200, **traits):
    """The survey of an oracle, with random runs as its evidence."""
    space = Space(factors, responses, constraints, pool)
    oracle, rng = Oracle(space, function, **traits), np.random.default_rng(0)
    points = space.sample(runs, rng)
    seen = oracle.predict(points)
    results = [
        None
        if seen.p_failure[row]
        else {name: each.mean[row] for name, each in seen.numbers.items()}
        | {name: e.classes[e.probabilities[row].argmax()] for name, e in seen.labels.items()}
        for row in range(runs)
    ]
    return Survey(space, oracle, Evidence.of(space, points, results), rng)
