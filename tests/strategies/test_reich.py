import numpy as np
import pytest

from peira import Label, Levels, Number, PeiraError, Range, Study
from peira.concepts.selection import STRATEGIES
from peira.space import Evidence, Space, distinct
from peira.strategies.catalogue import strategy_from

FACTORS = {
    "width": Range(10, 80),
    "load": Range(1, 1000, log=True),
    "ribs": Range(0, 6, step=1),
    "grade": Levels(["a", "b", "c"], ordered=True),
    "coated": Levels([True, False]),
}
RESPONSES = {"stress": Number(max=10), "mode": Label()}
every_strategy = pytest.mark.parametrize("name", STRATEGIES)


def simulate(inputs):
    return {"stress": inputs["load"] / inputs["width"], "mode": inputs["grade"]}


def runs(space, options, batches=4, size=6):
    rng, points = np.random.default_rng(0), np.empty((0, len(space.factors)))
    for _ in range(batches):
        results = [simulate(space.decode(p)) if i % 5 else None for i, p in enumerate(points[:-2])]
        evidence = Evidence.of(space, points[:-2], results, pending=points[-2:])
        points = np.vstack(
            [points, strategy_from(options).choose(space, evidence, None, size, rng)]
        )
    return points


@every_strategy
def test_generated_runs_are_new_settable_and_keep_the_constraints(name):
    space = Space(FACTORS, RESPONSES, ["width * ribs <= 100", "load > width"])
    points = runs(space, {"name": name, "score": "information"})
    assert len(distinct(points)) == 24 and space.allows(points).all()
    assert space.from_unit(space.to_unit(points)) == pytest.approx(points)


@every_strategy
def test_a_pool_is_used_up_row_by_row(name):
    pool = Space(FACTORS, RESPONSES).sample(20, np.random.default_rng(1))
    pool[::3, 2] = np.nan
    points = runs(Space(FACTORS, RESPONSES, pool=np.vstack([pool, pool])), name)
    assert len(points) == 20 and not len(distinct(pool, points))


@every_strategy
def test_a_small_grid_is_used_up(name):
    factors = {"width": Range(1, 3, step=1), "load": Levels([5, 50]), "grade": Levels(["a"])}
    assert len(distinct(runs(Space(factors, RESPONSES), name))) == 6


def test_most_distant_spreads_out_and_most_frequent_does_not():
    space = Space(FACTORS, RESPONSES)
    far, near = (space.to_unit(runs(space, name)).std(axis=0) for name in STRATEGIES[1::-1])
    assert (far > 0.2).all() and (near < 0.15).all()


@pytest.mark.parametrize("cost", ["width ** 3", lambda inputs: inputs["width"] ** 3])
def test_a_cost_steers_toward_cheap_runs(cost):
    space = Space(FACTORS, RESPONSES)
    cheap, plain = (runs(space, {"name": "most-distant", "cost": c}) for c in (cost, None))
    assert cheap[:, 0].mean() < plain[:, 0].mean() / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": "widht"}, "The cost 'widht'.*Did you mean 'width'"),
        ({"cost": "-width"}, "Give a number above 0"),
        ({"cost": 3}, "cost must be"),
        ({"score": "best"}, "no score 'best'"),
        ({"step": 0}, "step must be"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(PeiraError, match=message):
        runs(Space(FACTORS, RESPONSES), {"name": "steepest", **options})


def test_a_study_runs_on_concepts_alone():
    study = Study(FACTORS, RESPONSES, model="concepts", strategy="most-distant")
    study.run(simulate, budget=30)
    design = {"width": 70, "ribs": 2, "grade": "c", "coated": True}
    predicted = study.predict([design | {"load": 2}, design | {"load": 1000, "width": 10}])
    assert [row["passes"] for row in predicted] == [True, False]
