"""The methods by name, and the learning curve of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import peira
from benchmarks.fewest_runs import classifiers, peers
from benchmarks.fewest_runs.kriging import Kriging
from benchmarks.fewest_runs.problem import BUDGETS
from peira.models.catalogue import model_from
from peira.space import Evidence
from peira.strategies.catalogue import strategy_from

DEFAULT = "peira"
BASELINE = "peira-sobol"
BIG_FOREST = "sobol-forest-1000"

_FINE = (*range(10, 100, 10), *range(100, 201, 20))
_COARSE = (20, 50, 100, 200)
_ASSESSED = (30, 50, 100, 200)
_BARE_TEST_POINTS = 2_000  # enough for errors of several percent


@dataclass(frozen=True)
class Method:
    """A way to choose runs, and a model to learn from them."""

    kind: str  # "default", "peer", "sobol" (a peer too), "paper" or "reference"
    curve: Callable  # (problem, mode, seed, checkpoints) -> a record for each checkpoint
    checkpoints: tuple = _FINE
    reads_numbers: bool = True  # if not, its verdict curve serves for both modes
    only: str | None = None  # the one problem it is for


def study_curve(problem, mode, seed, checkpoints, assessed=(), **settings):
    """A study, asked for batches of the same size as the peers', and told their results."""
    study, error = problem.study(mode, seed, **settings), problem.scorer(seed)
    spent = 0
    for runs in checkpoints:
        while spent < runs:
            for run in study.ask(peers.BATCH):
                study.tell(run.id, problem.simulate(run.inputs, mode, seed))
            spent += peers.BATCH
        record = {"runs": runs, "error": error(study)}
        if runs in assessed:
            claim = study.assess()
            record |= {
                "assessed": True,
                "estimate": claim.error,
                "low": claim.low,
                "high": claim.high,
            }
        yield record


def bare_curve(problem, mode, seed, checkpoints, *, strategy, model):
    """A strategy on its own, after the peers' Sobol start: no study mixes in audit runs."""
    space, rng = problem.space_for(mode), np.random.default_rng(seed)
    test, truth = problem.test_set(seed)
    if space.pool is None:
        test, truth = test[:_BARE_TEST_POINTS], truth[:_BARE_TEST_POINTS]
    chooser, results = strategy_from(strategy), []
    evidence = Evidence.of(space, test[:0], results, seed=seed)
    for runs in checkpoints:
        while len(evidence) < runs:
            if len(evidence):
                batch = chooser.choose(space, evidence, None, peers.BATCH, rng)
            else:
                batch = peers.spread_points(space, peers.FIRST_DESIGN, seed)
            told = (problem.simulate(space.decode(point), mode, seed) for point in batch)
            results += [None if isinstance(each, peira.Failure) else each for each in told]
            evidence = Evidence.of(space, np.vstack([evidence.points, batch]), results, seed=seed)
        passes = model_from(model).fit(space, evidence, {}, rng).predict(test).passes
        yield {"runs": runs, "error": float(np.mean(passes != truth))}


def _margin(build):
    peer = partial(classifiers.MarginSampling, build)
    return Method("peer", partial(peers.adaptive_curve, peer), _FINE[1:], reads_numbers=False)


def _sobol(build, checkpoints=_COARSE, kind="sobol", **traits):
    peer = partial(classifiers.MarginSampling, build)
    return Method(kind, partial(peers.sobol_curve, peer), checkpoints, False, **traits)


def _kriging(smoothness):
    return Method("peer", partial(peers.adaptive_curve, partial(Kriging, smoothness)), _FINE[1:])


def _paper(curve, strategy, model):
    return Method("paper", partial(curve, strategy=strategy, model=model), _COARSE[1:])


_REICH = ("most-frequent", "most-distant", "univariate", "steepest", "knowledge-utility")
METHODS = {
    DEFAULT: Method("default", partial(study_curve, assessed=_ASSESSED)),
    "margin-mlp": _margin(classifiers.mlp),
    "margin-mlp-relu": _margin(classifiers.relu_mlp),
    "margin-svm": _margin(classifiers.svm),
    "margin-svm-smooth": _margin(classifiers.smooth_svm),
    "margin-forest": _margin(classifiers.forest),
    "kriging-matern": _kriging(2.5),
    "kriging-rbf": _kriging(math.inf),
    "sobol-mlp": _sobol(classifiers.relu_mlp),
    "sobol-forest": _sobol(classifiers.forest),
    "sobol-kriging": Method("sobol", partial(peers.sobol_curve, partial(Kriging, 2.5)), _COARSE),
    BIG_FOREST: _sobol(classifiers.forest, (1000,), "reference", only="welded-beam"),
    BASELINE: Method("reference", partial(study_curve, strategy="space-filling"), _COARSE[1:]),
    "salient-neighbors": _paper(study_curve, "salient-neighbors", "network"),
    **{name: _paper(bare_curve, name, "concepts") for name in _REICH},
}


def checkpoints(method, mode):
    """Where the method's error is measured in that mode."""
    if METHODS[method].only:
        return METHODS[method].checkpoints
    return tuple(runs for runs in METHODS[method].checkpoints if runs <= BUDGETS[mode])
