import re
from dataclasses import replace

import pytest

from peira.bridge import Basis, Designer, Knowledge, Specification, analyse
from peira.bridge.analyst import Analyst
from peira.bridge.design import DIMENSIONS
from peira.bridge.redesign import redesign
from peira.bridge.scope import Scope
from peira.bridge.simulator import REFERENCE_DESIGN as DESIGN
from peira.bridge.simulator import REFERENCE_SITE as SITE
from peira.bridge.trimming import trim
from peira.errors import PeiraError
from tests.bridge.samples import random_bridge

STARTER, NOTHING = Knowledge(), Knowledge(starter=False)


def redesigned(site=SITE, given=None, **changes):
    return redesign(replace(DESIGN, **changes), Scope(site, given), Analyst(site, Basis()))


@pytest.mark.parametrize("span", [100, 150, 333.3, 450, 600])
def test_designs_pass_differ_and_are_ranked(span):
    site = Specification(span, 4, wind=28)
    proposals = Designer(site, STARTER).best(3)
    again = [analyse(site, each.analysis.design) for each in proposals]
    assert all(each.passes for each in again)
    assert len({each.design.family for each in again}) == 3
    assert [each.cost for each in again] == sorted(each.analysis.cost for each in proposals)
    assert all(each.precedents for each in proposals)


def test_a_failed_check_gets_its_first_remedy_and_a_readable_line():
    analysis, trace = redesigned(side_span=0.42)
    assert analysis.passes
    assert re.fullmatch(r"backstay range 2\d\d > 200 MPa: side span 0\.42 to 0\.\d+ L", trace[0])


def test_flutter_is_met_with_a_pylons_unless_the_pylons_are_fixed():
    windy = replace(SITE, wind=36)
    assert redesigned(windy)[1] == ["flutter 46.6 < 54 m/s: pylon H to A"]
    analysis, trace = redesigned(windy, {"pylon": "H"})
    assert analysis.passes and analysis.design.pylon == "H"
    assert "deck composite to concrete" in trace[0]


def test_checks_that_pull_both_ways_are_still_met():
    site = Specification(540, 7, wind=25)
    designer = Designer(site, NOTHING)
    first = designer.first()
    assert first.analysis.passes and not first.precedents
    assert "no one remedy is enough" in first.trace[-1]


def test_trimming_ends_where_no_single_change_saves_much():
    scope, analyst = Scope(SITE), Analyst(SITE, Basis())
    trimmed = trim(analyst(DESIGN), scope, analyst)
    assert trimmed.passes and trimmed.cost < 0.8 * analyst(DESIGN).cost
    for name, (low, high) in scope.bounds(DESIGN.family).items():
        for share in (-0.1, -0.03, 0.03, 0.1):
            value = getattr(trimmed.design, name) + share * (high - low)
            other = analyst(scope.change(trimmed.design, name, value))
            assert not other.passes or other.cost > 0.99 * trimmed.cost


def test_the_starter_set_spares_most_analyses():
    counts = {STARTER: 0, NOTHING: 0}
    for seed in range(20):
        site = replace(random_bridge(seed)[0], tie_down=30)
        for knowledge in counts:
            designer = Designer(site, knowledge)
            assert designer.first().analysis.passes
            counts[knowledge] += len(designer.analyst.made)
    assert counts[STARTER] < counts[NOTHING] / 2


def test_fixed_and_bounded_properties_are_kept():
    given = {
        "deck": {"Steel", "composite"},
        "side_span": 0.3875,
        "deck_depth": (None, 2.8),
        "stays": (11.5, 14),
    }
    for proposal in Designer(SITE, STARTER, given=given).best(4):
        design = proposal.analysis.design
        assert design.deck != "concrete" and design.side_span == 0.3875
        assert design.deck_depth <= 2.8 and design.stays in (12, 13, 14)


def test_one_family_is_offered_again_with_more_in_reserve():
    proposals = Designer(SITE, STARTER, given=DESIGN.family._asdict()).best(3)
    utilisations = [each.analysis.governing.utilisation for each in proposals]
    assert len(proposals) == 3 and utilisations == sorted(utilisations, reverse=True)


def test_with_everything_fixed_the_design_is_only_checked():
    given = DESIGN.family._asdict() | {name: getattr(DESIGN, name) for name in DIMENSIONS}
    assert [each.analysis.design for each in Designer(SITE, STARTER, given=given).best()] == [
        DESIGN
    ]
    with pytest.raises(PeiraError, match=r"blocked by flutter.*46\.6 < 60 m/s.*freeing a property"):
        Designer(replace(SITE, wind=40), STARTER, given=given).best()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"side_span": 0.5}, "side_span cannot be 0.5: the model covers 0.35 to 0.45 L"),
        ({"thickness": (0.1, 0.2)}, "0.008 to 0.025 m with a composite deck"),
        ({"stays": 12.5}, "stays cannot be 12.5"),
        ({"deck_depth": (3, 2)}, "lower end first"),
        ({"deck_depth": "deep"}, "deck_depth: 'deep' is not a number"),
        ({"deck": "timber"}, "deck: 'timber' is not one of"),
        ({"sidespans": 0.4}, "Did you mean 'side_span'"),
        ({"layout": "harp", "lowest_anchor": 0.6}, "harp's lowest anchor"),
    ],
)
def test_an_impossible_wish_is_named(given, words):
    with pytest.raises(PeiraError, match=words):
        Scope(SITE, given)


def test_the_users_limits_are_designed_to():
    basis = Basis(limits={"deflection": 1200})
    (proposal,) = Designer(SITE, STARTER, basis=basis).best(1)
    assert analyse(SITE, proposal.analysis.design).checks["deflection"].value <= 400 / 1200
