"""What every strategy in the catalogue promises."""

from functools import cache

import numpy as np
import pytest

from peira.errors import PeiraError
from peira.space import Levels, Range, Space, distinct
from peira.strategies.catalogue import STRATEGY_NAMES, strategy_from
from tests.models.studies import LIMITED, MIXED, SQUARE, VERDICT, evidence_of, fit, rng, verdicts


def _pool():
    rows = np.column_stack([rng().random((150, 2)), rng(1).integers(60, size=150)])
    rows[::9, 1] = np.nan
    return Space(SQUARE | {"maker": Levels(range(60))}, VERDICT, pool=np.vstack([rows, rows[:50]]))


SPACES = {
    "mixed": Space(MIXED, LIMITED, ["width * ribs <= 30"]),
    "sliver": Space(SQUARE, VERDICT, ["abs(a - b) < 0.0005"]),
    "grid": Space({"coats": Range(1, 8, step=1), "primer": Levels([True, False])}, VERDICT),
    "vast grid": Space({f"x{i}": Levels(range(6)) for i in range(18)}, LIMITED),
    "pool": _pool(),
}


@pytest.fixture(params=STRATEGY_NAMES)
def strategy(request):
    return strategy_from(request.param)


@cache
def begun(kind, runs):
    """A space, its evidence with two runs pending, and a model."""
    space = SPACES[kind]
    points = space.candidates(runs + 2, rng(), np.empty((0, len(space.factors))))
    level = 2 * space.to_unit(points[:runs])[:, 0]
    outcomes = level if space.numbers else verdicts(level < 1)
    evidence = evidence_of(space, points[:runs], np.arange(runs) == 3, y=outcomes)
    return space, evidence.awaiting(points[runs:]), fit("gp", space, evidence)


@pytest.mark.parametrize("runs", [0, 10])
@pytest.mark.parametrize("kind", SPACES)
def test_chosen_points_are_new_distinct_and_settable(strategy, kind, runs):
    space, evidence, model = begun(kind, runs)
    chosen = strategy.choose(space, evidence, model, 3, rng())
    assert len(distinct(chosen, evidence.taken)) == len(chosen) == 3
    assert space.allows(chosen).all()
    if space.listed is not None:
        assert len(distinct(chosen, space.listed)) == 0
    else:
        assert space.from_unit(space.to_unit(chosen)) == pytest.approx(chosen, rel=1e-5)


def test_a_choice_depends_on_its_arguments_alone(strategy):
    space, evidence, model = begun("mixed", 10)
    taken = evidence.taken.copy()
    first, second = (strategy.choose(space, evidence, model, 2, rng()) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(evidence.taken, taken)


@pytest.mark.parametrize("kind, left", [("grid", 4), ("pool", 138)])
def test_a_space_is_used_up_to_its_last_point(strategy, kind, left):
    space, evidence, model = begun(kind, 10)
    evidence = evidence.awaiting(distinct(space.listed, evidence.taken)[: left - 4])
    last = strategy.choose(space, evidence, model, 9, rng())
    assert len(distinct(last, evidence.taken)) == len(last) == 4
    nothing = strategy.choose(space, evidence.awaiting(last), model, 1, rng())
    assert nothing.shape == (0, len(space.factors))


@pytest.mark.parametrize(
    "choice, words",
    [("boundry", "Did you mean 'boundary'"), ({"name": "random", "beta": 1}, "takes none")],
)
def test_a_wrong_name_or_option_is_named(choice, words):
    with pytest.raises(PeiraError, match=words):
        strategy_from(choice)
