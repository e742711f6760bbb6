"""The members and the eigenproblems against textbook formulas."""

import numpy as np
import pytest

from peira.bridge.frame import ernst_modulus
from peira.bridge.members import bar, cantilever, continuous_beam
from peira.bridge.modes import largest_mode, softening
from peira.bridge.sections import STRAND_MODULUS

EI, SPAN = 3e7, 40.0
X = np.linspace(0, 3 * SPAN, 301)
BEAM = continuous_beam(X, np.array([100, 200]), EI)
SHARES = np.where((X > 0) & (X[-1] > X), X[1], X[1] / 2)


def test_three_equal_spans_under_a_uniform_load():
    assert (BEAM.moment @ SHARES)[[100, 200]] == pytest.approx(-(SPAN**2) / 10, rel=2e-4)
    assert (BEAM.moment @ SHARES)[150] == pytest.approx(SPAN**2 / 40, rel=1e-3)
    assert BEAM.end_reactions @ SHARES == pytest.approx(0.4 * SPAN, rel=1e-4)


def test_three_equal_spans_under_a_central_point_load():
    assert BEAM.moment[150, 150] == pytest.approx(0.175 * SPAN)
    assert BEAM.moment[100, 150] == pytest.approx(-0.075 * SPAN)
    assert BEAM.deflection[150, 150] == pytest.approx(11 * SPAN**3 / (960 * EI))


def test_a_bar_stretches_only_between_its_support_and_the_load():
    moved = bar(np.array([-5.0, 0, 2, 9]), np.array([4.0, -3]), 10)
    assert moved == pytest.approx(np.array([[0, 0.3], [0, 0], [0.2, 0], [0.4, 0]]))


def test_euler_load_of_a_cantilever_column():
    y = np.linspace(0, SPAN, 13)
    shapes = cantilever(y, EI)[:, 1:]
    inverse, _ = largest_mode(softening(y, np.ones(12), shapes), shapes[1:])
    assert 1 / inverse == pytest.approx(np.pi**2 * EI / (2 * SPAN) ** 2, rel=2e-4)


def test_equal_spans_buckle_and_vibrate_as_one_simple_span():
    loads = np.sin(np.outer(X * np.pi / X[-1], np.arange(1, 10)))
    shapes = BEAM.deflection @ loads
    inverse, _ = largest_mode(softening(X, np.ones(300), shapes), loads.T @ shapes)
    assert 1 / inverse == pytest.approx(np.pi**2 * EI / SPAN**2, rel=1e-5)
    mass = 12.0
    inverse, _ = largest_mode((shapes.T * mass * SHARES) @ shapes, loads.T @ shapes)
    assert inverse**-0.5 == pytest.approx((np.pi / SPAN) ** 2 * np.sqrt(EI / mass), rel=1e-5)


def test_ernst_modulus_is_the_tangent_of_a_parabolic_cable():
    run, stress = 250.0, 400e3

    def stretch(stress):  # of the chord: the strand's own, less the slack in its sag
        return stress / STRAND_MODULUS - (85 * run / stress) ** 2 / 24

    tangent = 2 / (stretch(stress + 1) - stretch(stress - 1))
    assert ernst_modulus(np.array(run), np.array(stress)) == pytest.approx(tangent)
