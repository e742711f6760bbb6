import numpy as np
import pytest

import peira
from peira.simulators.protocol import Job
from peira.study.examples import write_example


def run_once(folder, example, inputs):
    study = peira.Study.load(write_example(folder, example))
    return study.simulator.perform(Job(0, inputs, study.space.responses)).responses


def test_the_welded_beam_has_the_known_optimum_on_three_limits(tmp_path):
    inches = {"weld_size": 0.2444, "weld_length": 6.2187, "height": 8.2915, "thickness": 0.2444}
    found = run_once(tmp_path, "welded-beam", {name: 25.4 * x for name, x in inches.items()})
    expected = {"weld_shear": 94, "bending": 207, "buckling_load": 26.7, "cost": 2.38}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.005)


def test_the_amplifier_agrees_with_small_signal_theory(tmp_path, ngspice):
    parts = {"r_collector": 3300, "r_emitter": 1000, "c_bypass": 100}
    inputs = parts | {"temperature": 27, "supply": 12, "transistor": "high_beta"}
    found = run_once(tmp_path, "ngspice", inputs)

    beta, divider = 450, 1 / (1 / 68e3 + 1 / 15e3)
    current = (12 * 15 / 83 - 0.63) / (1000 + divider / beta)
    emitter, load = 0.02585 / current, 1 / (1 / 3300 + 1 / 10e3 + current / 50)
    source = 1 / (1 / 600 + 1 / divider)
    resistance = emitter + (source + 60) / beta
    assert found["gain"] == pytest.approx(20 * np.log10(source / 600 * load / resistance), abs=0.5)
    assert found["corner"] == pytest.approx(1 / (2 * np.pi * resistance * 100e-6), rel=0.1)
    assert found["headroom"] == pytest.approx(12 - 4300 * current, rel=0.03)
    assert found["power"] == pytest.approx(12e3 * (current + 12 / 83e3), rel=0.03)
