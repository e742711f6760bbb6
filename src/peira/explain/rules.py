"""A handful of short rules, distilled from what the model predicts over the whole space."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from peira.explain.conditions import BoxSearch, Condition, inside, round_to
from peira.explain.margins import margins
from peira.explain.survey import Survey
from peira.explain.wording import Printed, chance, percent, setting
from peira.models.protocol import Prediction
from peira.space import Floats, Mask

PASSES, FAILS, SOLVER_FAILS = "passes", "fails", "solver fails"

_LEAST_PRECISION = 0.7  # of what a rule adds to those before it
_LEAST_NEW = 0.04  # of its outcome, that a rule must add to those before it
_MEASURED_ON = 1_500  # points inside each rule
_MOST_OUTCOMES = 8


@dataclass(frozen=True, repr=False)
class Rule:
    """Designs that meet all the conditions have the outcome, as often as `precision` says."""

    outcome: str  # "passes", "fails", "solver fails", "mode is crack" or "mass ≥ 40 kg"
    conditions: tuple[Condition, ...]
    coverage: float  # the share of the space that meets the conditions
    precision: float  # the share of those designs that have the outcome
    recall: float  # the share of all designs with the outcome that meet the conditions
    cause: str | None = None  # for "fails": the limit that governs most of them, if one does

    @property
    def text(self) -> str:
        """The rule as a sentence."""
        return f"{self.outcome} when {' and '.join(map(str, self.conditions))}"

    def applies(self, inputs: Mapping[str, object]) -> bool:
        """Whether a design meets the conditions."""
        return all(condition.met_by(inputs) for condition in self.conditions)

    def __repr__(self) -> str:
        cause = f", mostly on {self.cause}" if self.cause else ""
        return (
            f"{self.text}  (precision {chance(self.precision)}, "
            f"coverage {percent(self.coverage)}{cause})"
        )


class Rules(Printed, list[Rule]):
    """Rules by outcome, the widest first. `note` says when there are none, or they are rough."""

    def __init__(self, rules: Iterable[Rule] = (), note: str = "") -> None:
        super().__init__(rules)
        self.note = note

    def lines(self) -> list[str]:
        return list(map(repr, self))


@dataclass(frozen=True)
class _Outcome:
    name: str
    chance: Callable[[Prediction], Floats]
    most_rules: int


def rules(survey: Survey) -> Rules:
    """Rules for the study's goal, and for where the solver fails."""
    if survey.too_early:
        return Rules(note=survey.too_early)
    outcomes = [] if survey.one_sided else list(_outcomes(survey))[:_MOST_OUTCOMES]
    found = [rule for outcome in outcomes for rule in _cover(survey, outcome)]
    note = survey.caveat or ("" if found else "No short rule describes this system well.")
    return Rules([*found, *failure_rules(survey)], note)


def failure_rules(survey: Survey) -> Rules:
    """Rules for where the solver gives no result. There are none if it fails at random."""
    if survey.too_early or not survey.evidence.failed.any():
        return Rules()
    return Rules(_cover(survey, _Outcome(SOLVER_FAILS, lambda seen: seen.p_failure, 2)))


def _outcomes(survey: Survey) -> Iterator[_Outcome]:
    space, prediction = survey.space, survey.prediction
    if space.goal == "verdict":
        yield _Outcome(PASSES, lambda seen: seen.p_pass, 3)
        yield _Outcome(FAILS, lambda seen: 1 - seen.p_pass, 3)
    elif space.goal == "classes":
        for name, label in prediction.labels.items():
            for code in np.argsort(-label.probabilities.mean(axis=0), kind="stable"):
                text = f"{name} is {setting(label.classes[code])}"
                yield _Outcome(text, partial(_chance_of_class, name, code), 2)
    else:
        most = 2 if len(space.numbers) == 1 else 1
        for name, response in space.numbers.items():
            mean = prediction.numbers[name].mean
            lower, middle, upper = np.quantile(mean, [0.25, 0.5, 0.75])
            for sign, side, quartile in (("≥", 1, upper), ("<", -1, lower)):
                if gap := abs(quartile - middle):
                    level = float(round_to(np.array([quartile]), np.array([gap / 3]))[0])
                    text = f"{name} {sign} {setting(level, response.unit)}"
                    yield _Outcome(text, partial(_chance_beyond, name, level, side), most)


def _chance_of_class(name: str, code: int, seen: Prediction) -> Floats:
    return seen.labels[name].probabilities[:, code] * (1 - seen.p_failure)


def _chance_beyond(name: str, level: float, side: int, seen: Prediction) -> Floats:
    from scipy.special import ndtr

    forecast = seen.numbers[name]
    beyond = ndtr(side * (forecast.mean - level) / np.maximum(forecast.std, 1e-150))
    return np.asarray(beyond * (1 - seen.p_failure))


def _cover(survey: Survey, outcome: _Outcome) -> list[Rule]:
    """Find the best box, set its points aside, and look again."""
    chances = outcome.chance(survey.prediction)
    if not 0 < chances.mean() < 1:
        return []
    search = BoxSearch(survey.space, survey.points, chances)
    left = np.ones(len(chances), dtype=bool)
    found: list[tuple[Rule, Mask]] = []
    for _ in range(outcome.most_rules):
        conditions = tuple(search.best(left))
        met = inside(survey.space, conditions, survey.points)
        new = chances[met & left]
        slight = new.sum() < max(_LEAST_NEW * chances.sum(), _LEAST_PRECISION * len(new))
        if not conditions or (found and slight):
            break
        rule = _measured(survey, outcome, conditions, float(chances.mean()))
        if rule is None or rule.precision < (1 + chances.mean()) / 2:  # halfway from chance to sure
            break
        found = [(each, own) for each, own in found if not met[own].all()]  # now swallowed
        found.append((rule, met))
        left &= ~met
    return sorted((rule for rule, _ in found), key=lambda rule: -rule.coverage)


def _measured(
    survey: Survey, outcome: _Outcome, conditions: tuple[Condition, ...], base_rate: float
) -> Rule | None:
    """The rule with its figures, taken on fresh points so that the search cannot flatter them."""
    met = inside(survey.space, conditions, survey.wider)
    if not met.any():
        return None
    seen = survey.model.predict(survey.wider[met][:_MEASURED_ON])
    coverage, precision = float(met.mean()), float(outcome.chance(seen).mean())
    recall = min(1.0, coverage * precision / base_rate)
    rule = Rule(outcome.name, conditions, coverage, precision, recall)
    limits = margins(survey, seen)
    if outcome.name == FAILS and len(limits.names) > 1:
        shares = np.bincount(limits.governing) / len(limits.governing)
        if shares.max() > 0.5:
            return replace(rule, cause=limits.names[np.argmax(shares)])
    return rule
