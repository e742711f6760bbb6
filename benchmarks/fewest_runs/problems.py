"""The problems by name. `problem("borehole")` builds one."""

import os
import runpy
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import peira
from benchmarks.fewest_runs import aside, formulas
from benchmarks.fewest_runs.problem import Problem
from peira.bridge import simulator as bridge
from peira.simulators.protocol import Job
from peira.space import Levels, Number, Range, Space, fingerprints
from peira.study.studyfile import read_study_file

EXAMPLES = Path(peira.__file__).parent / "study" / "examples"
POOL_ROWS = 4_000


def _formula(name, function, factors, responses, **traits):
    """A problem from a formula. Factors are named, or given as a list of bounds."""
    if not isinstance(factors, dict):
        factors = {f"x{i}": Range(*bounds) for i, bounds in enumerate(factors, start=1)}
    return Problem(name, Space(factors, responses), lambda points: function(*points.T), **traits)


def _example_space(name):
    """An example's space, less any response that has no say in the verdict."""
    settings = read_study_file(EXAMPLES / name / "study.toml")
    responses = {key: each for key, each in settings.responses.items() if each.limited}
    return Space(settings.factors, responses, settings.constraints)


def _welded_beam(name):
    space = _example_space(name)
    simulate = runpy.run_path(str(EXAMPLES / name / "model.py"))["simulate"]
    return Problem(name, space, lambda p: simulate(dict(zip(space.factors, p.T, strict=True))))


def _one_by_one(name, space, simulate):
    """A problem from a real solver, which takes one design and returns None if it crashes."""

    def respond(points):
        results = [simulate(space.decode(point)) for point in points]
        return {
            key: np.array([result[key] if result else np.nan for result in results], dtype=float)
            for key in space.numbers
        }

    return Problem(name, space, respond, costly=True)


def _ngspice(name):
    space, deck = _example_space(name), "amplifier.cir"
    solver = peira.Command(["ngspice", "-b", deck], templates=[deck], folder=EXAMPLES / name)

    def simulate(inputs):
        outcome = solver.perform(Job(0, inputs, space.responses))
        return None if outcome.cause else outcome.responses

    return _one_by_one(name, space, simulate)


def _bridge(name):
    return _one_by_one(name, _example_space(name), bridge.simulate)


def _pool(name, passing, leave_out=(), noisy=False):
    """A fixed sample of a public data set's rows. Its last column is the verdict."""
    table = pd.read_csv(Path(os.environ["PEIRA_DATA"]) / f"{name}.csv", na_values="?")
    table = table.sample(POOL_ROWS, random_state=0).drop(columns=list(leave_out))
    verdicts = table.pop(table.columns[-1]) == passing
    factors = {
        key: Range(column.min(), column.max())
        if pd.api.types.is_numeric_dtype(column)
        else Levels(sorted(column.dropna().unique()))
        for key, column in table.items()
    }
    responses = {"passed": Number(min=0.5)}
    encode = Space(factors, responses, pool=np.empty((0, len(factors)))).encode
    pool = np.array([encode(row) for row in table.to_dict("records")])
    known = dict(zip(fingerprints(pool).tolist(), verdicts.astype(float), strict=True))

    def respond(points):
        return {"passed": np.array([known[key] for key in fingerprints(points).tolist()])}

    return Problem(name, Space(factors, responses, pool=pool), respond, noisy=noisy)


_BOREHOLE = [
    (0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110), (63.1, 116), (700, 820),
    (1120, 1680), (9855, 12_045),
]  # fmt: skip
_WING = [
    (150, 200), (220, 300), (6, 10), (-10, 10), (16, 45), (0.5, 1), (0.08, 0.18), (2.5, 6),
    (1700, 2500), (0.025, 0.08),
]  # fmt: skip
_PISTON = [
    (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (90_000, 110_000), (290, 296), (340, 360),
]  # fmt: skip
_STRUT = {
    "diameter": Range(20, 100),
    "wall": Range(1, 6, step=0.5),
    "length": Range(1000, 6000),
    "load": Range(2e3, 2e5, log=True),
    "braces": Range(0, 2, step=1),
    "material": Levels(["steel", "aluminium", "titanium"]),
    "ends": Levels(["pinned", "propped", "fixed"], ordered=True),
}
_STRUT_LIMITS = {
    "yielding": Number(max=0.6),
    "buckling": Number(max=0.3),
    "frequency": Number(min=30),
}


def _of(function, factors, responses, **traits):
    return partial(_formula, function=function, factors=factors, responses=responses, **traits)


_SIMULATORS = {
    "four-branch": _of(formulas.four_branch, [(-5, 5)] * 2, {"margin": Number(min=0)}),
    "hartmann-6": _of(formulas.hartmann, [(0, 1)] * 6, {"value": Number(max=-0.4)}),
    "borehole": _of(formulas.borehole, _BOREHOLE, {"flow": Number(min=100)}),
    "wing-weight": _of(formulas.wing_weight, _WING, {"weight": Number(max=240)}),
    "welded-beam": _welded_beam,
    "ishigami-20": _of(formulas.ishigami, [(-np.pi, np.pi)] * 20, {"value": Number(min=6)}),
    "mixed-strut": _of(formulas.strut, _STRUT, _STRUT_LIMITS),
    "noisy-piston": _of(
        formulas.piston, _PISTON, {"cycle": Number(max=0.4)}, noise={"cycle": 0.02}, noisy=True
    ),
    "ngspice": _ngspice,
    "bridge": _bridge,
}
_POOLS = {
    "grid-stability": partial(_pool, passing="stable", leave_out=["stab"]),
    "mushroom": partial(_pool, passing="e"),
    "adult": partial(_pool, passing=">50K", noisy=True),
}
_ABSORBER = [(0.02, 0.3), (0.7, 1.2), (0.02, 0.3), (0.6, 1.4), (0.01, 0.08)]
_THROW = [(15, 45), (15, 80), (0.05, 0.8), (-8, 8), (0, 10)]
_REACTOR = [(320, 390), (5, 120), (0.2, 3), (4, 8), (100, 800), (1, 10)]
_COOLER = {
    "flow": Range(0.1, 3, log=True),
    "bore": Range(0.005, 0.025),
    "length": Range(1, 6),
    "tubes": Range(2, 40, step=1),
    "fouling": Range(0, 5e-4),
    "fluid": Levels(["water", "glycol", "oil"]),
}
_ASIDE = {
    "absorber": _of(aside.absorber, _ABSORBER, {"gain": Number(max=2)}),
    "throw": _of(aside.throw, _THROW, {"up": Number(min=-10, max=15), "along": Number(min=25)}),
    "cooler": _of(
        aside.cooler, _COOLER, {"effectiveness": Number(min=0.15), "kilopascals": Number(max=2)}
    ),
    "noisy-reactor": _of(
        aside.reactor, _REACTOR, {"yield": Number(min=0.4)}, noise={"yield": 0.02}, noisy=True
    ),
}
SIMULATORS, POOLS, ASIDE = tuple(_SIMULATORS), tuple(_POOLS), tuple(_ASIDE)


@cache
def problem(name):
    """The problem of that name. Pools are read from the folder that PEIRA_DATA names."""
    return (_SIMULATORS | _POOLS | _ASIDE)[name](name)
