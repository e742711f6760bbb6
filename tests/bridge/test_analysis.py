from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from peira.bridge.analysis import analyse
from peira.bridge.basis import Loads, read_basis
from peira.bridge.checks import Check
from peira.bridge.design import Design, decks_for, ranges_for
from peira.bridge.frame import Frame
from peira.bridge.geometry import lay_out
from peira.bridge.remedies import REMEDIES
from peira.bridge.simulator import REFERENCE_DESIGN as DESIGN
from peira.bridge.simulator import REFERENCE_SITE as SITE
from peira.bridge.specification import Specification
from peira.bridge.statics import Statics
from peira.errors import PeiraError
from tests.bridge.naive import StiffnessModel
from tests.bridge.samples import random_bridge


def test_the_worked_example():
    analysis = analyse(SITE, DESIGN)
    area = analysis.quantities.deck_area_m2
    ours = {name: check.value for name, check in analysis.checks.items()}
    ours |= {
        "frequency": analysis.frequency,
        "stays": 1000 * analysis.quantities.stays_t / area,
        "cost": analysis.cost / area,
    }
    # Worked out by a separate program, and rounded to three digits.
    expected = {
        "backstay_slack": 0.173, "stay_stress": 0.428, "backstay_range": 195, "deck_steel": 232,
        "deck_compression": 12.6, "deflection": 0.447, "uplift": 22.1, "buckling": 10.6,
        "frequency": 0.296, "flutter": 46.6, "stays": 42.5, "cost": 3450,
    }  # fmt: skip
    assert {name: ours[name] for name in expected} == pytest.approx(expected, rel=0.006)
    assert ours["pylon_compression"] == pytest.approx(16.6, rel=0.015)
    assert analysis.passes


@pytest.mark.parametrize("seed", range(8))
def test_buckling_and_frequency_match_the_whole_eigenproblem(seed):
    site, design = random_bridge(seed)
    analysis, frame = analyse(site, design), Frame(site, design, 2.5)
    model = StiffnessModel(frame)
    factor = model.buckling_factor(Statics(frame, site, Loads()).stay_forces_fully_loaded())
    frequency, vertical = model.first_mode()
    assert analysis.checks["buckling"].value == pytest.approx(factor, rel=0.005)
    assert analysis.frequency == pytest.approx(frequency, rel=1e-4)
    assert vertical > 0.5


def test_an_envelope_is_the_worst_of_every_placing_of_traffic():
    statics = Statics(Frame(SITE, DESIGN, 2.5), SITE, Loads())
    assert statics.uniform == 19.5 + 2.5 * 16 + 3 * 3
    envelope, shares = statics.envelope(statics.deck_moment), statics.frame.geometry.deck_share
    for place, (dead, *line) in enumerate(statics.deck_moment):
        for side, worst in enumerate((min, max)):
            spread = sum(worst(0, v) * 68.5 * s for v, s in zip(line, shares, strict=True))
            tandem = 1200 * worst(line)
            assert envelope.characteristic[side][place] == pytest.approx(dead + spread + tandem)
            frequent = dead + 0.4 * spread + 0.75 * tandem
            assert envelope.frequent[side][place] == pytest.approx(frequent)


def test_the_corners_of_the_ranges_give_finite_figures():
    rng = np.random.default_rng(0)
    for span, layout, _ in product((100, 150, 250, 450, 600), ("fan", "harp"), range(6)):
        site = Specification(span, rng.choice([2, 8]), deck_height=rng.choice([10, 60]))
        for deck in decks_for(span):
            ranges = ranges_for(span, deck).items()
            corner = {name: each.decode(rng.choice([each.low, each.high])) for name, each in ranges}
            analysis = analyse(site, Design(deck, "H", layout, **corner))
            assert np.isfinite([analysis.cost, *analysis.utilisation.values()]).all()
            assert set(analysis.checks) <= set(REMEDIES)


@pytest.mark.parametrize(("side_span", "backstays"), [(0.45, 2), (0.425, 2), (0.42, 3), (0.35, 4)])
def test_stays_within_half_a_spacing_of_the_end_pier_become_backstays(side_span, backstays):
    assert lay_out(SITE, replace(DESIGN, side_span=side_span)).backstay.sum() == 2 * backstays


def test_loads_limits_and_rates_can_be_overridden():
    usual = analyse(SITE, DESIGN)

    def under(**tables):
        return analyse(SITE, DESIGN, read_basis(tables))

    assert [c.name for c in under(limits={"stay_range": 180}).failures] == ["backstay_range"]
    assert under(rates={"stays": 18000}).cost == pytest.approx(usual.cost + usual.costs["stays"])
    empty = under(loads={"first_lane": 0, "other_lanes": 0, "footway": 0, "tandem": 0})
    assert empty.checks["deflection"].value == 0
    assert empty.checks["stay_stress"].value == pytest.approx(DESIGN.stay_dead_stress)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"limits": {"stay_rang": 1}}, "limits.stay_rang is not known. Did you mean 'stay_range'"),
        ({"limits": {"stay_stress": 45}}, "limits.stay_stress is 45, but it should be less"),
        ({"loads": {"tandem": float("nan")}}, "loads.tandem is nan"),
        ({"rate": {}}, "Did you mean 'rates'"),
        ({"rates": 3}, "rates must be a table"),
    ],
)
def test_a_mistake_in_the_basis_is_named(tables, words):
    with pytest.raises(PeiraError, match=words):
        read_basis(tables)


def test_a_design_outside_the_model_is_refused():
    with pytest.raises(PeiraError, match=r"side_span is 0\.6, but the model covers 0\.35 to 0\.45"):
        analyse(SITE, replace(DESIGN, side_span=0.6))
    with pytest.raises(PeiraError, match="spans of 100 to 450 m"):
        analyse(Specification(500, 4), replace(DESIGN, deck="concrete"))


def test_a_near_miss_never_reads_as_a_pass():
    check = Check("stay_range", 200.004, 200.0, "MPa")
    assert (str(check), check.shown_utilisation) == ("stay range 200.004 > 200 MPa", "1.001")


@pytest.mark.parametrize("least", [0.09, 0.04, 0.0, -0.2])
def test_a_slack_stay_fails_however_slack(least):
    assert not Check("stay_slack", least, 0.1, "GUTS", at_least=True).passes


def test_pretension_keeps_its_digits_with_the_most_and_closest_stays():
    """It does not depend on the members' stiffness, so any change with that is rounding."""
    site = Specification(450, 8, deck_height=60)
    design = Design("concrete", "H", "fan", 0.35, 0.18, 37, 0.9, 0.3, 0.3, 3, 1.5, 0.5)
    stiffer = replace(design, deck_depth=3.7, leg_depth=8.3)
    assert Frame(site, design, 2.5).pretension == pytest.approx(
        Frame(site, stiffer, 2.5).pretension, rel=1e-4
    )
