"""The whole space in a few shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from peira.explain.margins import margins
from peira.explain.survey import Survey
from peira.explain.wording import setting


@dataclass(frozen=True)
class Overview:
    """What the model expects of the space. It is empty while there are too few runs."""

    model: str
    passing: float | None = None  # None without limits, or while only one verdict has been seen
    ruled_out: Mapping[str, float] = field(default_factory=dict)  # the share past each limit
    classes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # commonest first
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # the middle 90%


def overview(survey: Survey) -> Overview:
    """How much of the space passes, what each limit costs, and what each response does."""
    if survey.too_early:
        return Overview(survey.model.name)
    prediction = survey.prediction
    at = margins(survey, prediction)
    works = prediction.p_failure <= max(0.5, prediction.p_failure.min())
    classes = {}
    for name, label in prediction.labels.items():
        shares = label.probabilities[works].mean(axis=0)
        classes[name] = {setting(label.classes[i]): float(shares[i]) for i in np.argsort(-shares)}
    ranges = {}
    for name, forecast in prediction.numbers.items():
        low, high = np.quantile(forecast.mean[works], [0.05, 0.95]).tolist()
        ranges[name] = low, high
    known = survey.space.goal == "verdict" and not survey.one_sided
    return Overview(
        survey.model.name,
        float(prediction.p_pass.mean()) if known else None,
        dict(zip(at.names, (1 - at.chances.mean(axis=0)).tolist(), strict=True)),
        classes,
        ranges,
    )
