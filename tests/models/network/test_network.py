from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from peira.models.network.descent import descend
from peira.models.network.network import (
    Lesson,
    Network,
    cross_entropy,
    gradient_check,
    squared_error,
)
from tests.models.network import naive

LOSSES = [(cross_entropy, 3), (squared_error, 1)]


def case(loss, outputs, rows=12):
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (rows, 3))
    targets = np.eye(3)[inputs.argmax(axis=1)].T if outputs == 3 else np.sin(2 * inputs.T[:1])
    lesson = Lesson(inputs, targets, loss, rng.random((2, rows)), np.array([0.05, 0.3]), 2.0)
    return Network.random(2, 3, 4, outputs, rng), lesson


@pytest.mark.parametrize("rows", [12, 1100])
@pytest.mark.parametrize(("loss", "outputs"), LOSSES)
def test_backpropagation_agrees_with_differences(loss, outputs, rows):
    assert gradient_check(*case(loss, outputs, rows)) < 1e-7


def test_the_gradient_check_catches_a_wrong_gradient():
    def halved(outputs, targets):
        losses, slopes = squared_error(outputs, targets)
        return losses, slopes / 2

    assert gradient_check(*case(halved, 1)) > 0.05


@pytest.mark.parametrize(("loss", "outputs"), LOSSES)
def test_outputs_and_loss_match_the_naive_twin(loss, outputs):
    network, lesson = case(loss, outputs, rows=1100)
    lesson = replace(lesson, decay=np.zeros(2))
    for member in range(2):
        expected = [naive.outputs(network, member, row) for row in lesson.inputs]
        assert pytest.approx(np.array(expected)) == network(lesson.inputs)[member].T
        assert network.objective(lesson)[0][member] == pytest.approx(
            naive.loss(network, member, lesson)
        )


@pytest.mark.parametrize(("loss", "outputs"), LOSSES)
def test_descent_leaves_scipy_nothing_to_gain(loss, outputs):
    start, lesson = case(loss, outputs, rows=60)
    before = start.weights.copy()
    network = descend(start, lesson, 500)

    def total(flat):
        values, gradient = network.having(flat.reshape(2, -1)).objective(lesson)
        return values.sum(), gradient.ravel()

    polished = minimize(total, network.weights.ravel(), jac=True, method="L-BFGS-B").fun
    assert total(network.weights)[0] < 1.02 * polished < total(before)[0]
    assert np.array_equal(start.weights, before)


def test_members_learn_alone():
    network, lesson = case(cross_entropy, 3)
    own = replace(lesson, weights=lesson.weights[1:], decay=lesson.decay[1:])
    alone = descend(network.having(network.weights[1:]), own, 15)
    assert descend(network, lesson, 15).weights[1:] == pytest.approx(alone.weights)
