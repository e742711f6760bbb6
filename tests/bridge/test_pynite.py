"""The frame against PyNite, an independent finite-element program."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from Pynite import FEModel3D

from peira.bridge.basis import Loads
from peira.bridge.design import Design
from peira.bridge.frame import Frame
from peira.bridge.specification import Specification
from peira.bridge.statics import Statics

FAN = Design("composite", "H", "fan", 0.36, 0.22, 7, 0.6, 0.28, 0.25, 4.0, 2.0, 0.012)
HARP = replace(FAN, deck="concrete", layout="harp", side_span=0.44, stays=8, thickness=0.5)
SITE = Specification(160, 4)


def members_without_stays(frame):
    model, shape = FEModel3D(), frame.geometry
    chains = {"d": (frame.deck, [(x, shape.deck_level) for x in shape.x])}
    for name, foot in zip("lr", shape.supports[1:3], strict=True):
        chains[name] = (frame.pylon, [(shape.x[foot], y) for y in shape.y])
    for name, (section, places) in chains.items():
        model.add_material(name, section.modulus, section.modulus / 2.5, 0.25, 0)
        model.add_section(name, section.area, section.inertia, section.inertia, 1)
        for i, (x, y) in enumerate(places):
            # PyNite joins a member to any node on its line, so the pylons stand 0.1 mm aside.
            model.add_node(f"{name}{i}", x, y, 0 if name == "d" else 1e-4)
            base, pier = name != "d" and i == 0, name == "d" and i in shape.supports
            along = base or (name == "d" and i == shape.held)
            model.def_support(f"{name}{i}", along, base or pier, True, True, True, base)
        for i, j in pairwise(range(len(places))):
            model.add_member(f"{name}{i}", f"{name}{i}", f"{name}{j}", name, name)
    return model


def stay_ends(shape):
    size = len(shape.y)
    uppers = [f"{'lr'[node // size]}{node % size}" for node in shape.pylon_node]
    return list(zip([f"d{node}" for node in shape.deck_node], uppers, strict=True))


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-6 * np.abs(theirs).max())


def assert_same_forces(model, case, statics, column):
    """Moments and axial forces in the deck and the left pylon, and the end reactions."""
    frame, shape = statics.frame, statics.frame.geometry
    forces = statics.stay_force[:, column]
    deck = [model.members[f"d{i}"] for i in range(len(shape.x) - 1)]
    assert_close(statics.deck_moment[:-1, column], [-m.moment("Mz", 0, case) for m in deck])
    assert_close(frame.deck_tension @ forces, [-m.axial(0, case) for m in deck])
    pylon = [model.members[f"l{i}"] for i in range(len(shape.y) - 1)]
    assert_close(
        frame.pylon_compression[1 : len(shape.y)] @ forces, [m.axial(0, case) for m in pylon]
    )
    moments = np.abs([m.moment("Mz", 0, case) for m in pylon])
    assert_close(np.abs(frame.pylon_moment[: len(pylon)] @ forces), moments)
    ends = [model.nodes[f"d{node}"].RxnFY[case] for node in shape.supports[[0, 3]]]
    assert_close(statics.end_reactions[:, column], ends)


@pytest.mark.parametrize("design", [FAN, HARP])
def test_influence_lines_agree(design):
    frame = Frame(SITE, design, 2.5)
    statics, shape = Statics(frame, SITE, Loads()), frame.geometry
    model = members_without_stays(frame)
    stiffness = frame.stay_modulus * frame.stay_area / shape.length
    for i, ends in enumerate(stay_ends(shape)):
        model.add_spring(f"s{i}", *ends, stiffness[i])
    loaded = [3, len(shape.x) // 2, len(shape.x) - 6]
    for node in loaded:
        model.add_node_load(f"d{node}", "FY", -1, case=str(node))
        model.add_load_combo(str(node), {str(node): 1})
    model.analyze_linear(check_stability=False)
    sags = frame.sag_influence(frame.stay_influence())
    for node in loaded:
        case = str(node)
        assert_close(sags[:, node], [-model.nodes[f"d{i}"].DY[case] for i in range(len(shape.x))])
        tensions = [-model.springs[f"s{i}"].axial(case) for i in range(len(stiffness))]
        assert_close(statics.stay_force[:, 1 + node], tensions)
        assert_same_forces(model, case, statics, 1 + node)


@pytest.mark.parametrize("design", [FAN, HARP])
def test_pretension_levels_the_deck_and_plumbs_the_pylons(design):
    frame = Frame(SITE, design, 2.5)
    shape, model = frame.geometry, members_without_stays(frame)
    for i, share in enumerate(shape.deck_share):
        model.add_node_load(f"d{i}", "FY", -frame.dead_load * share, case="weight")
    for i, (lower, upper) in enumerate(stay_ends(shape)):
        for node, pull in ((lower, frame.pretension[i]), (upper, -frame.pretension[i])):
            model.add_node_load(node, "FX", pull * shape.cos[i], case="stays")
            model.add_node_load(node, "FY", pull * shape.sin[i], case="stays")
    model.add_load_combo("weight", {"weight": 1})
    model.add_load_combo("dead", {"weight": 1, "stays": 1})
    model.analyze_linear(check_stability=False)
    unstayed = abs(model.nodes[f"d{len(shape.x) // 2}"].DY["weight"])
    for (lower, upper), backstay in zip(stay_ends(shape), shape.backstay, strict=True):
        moved = model.nodes[upper].DX if backstay else model.nodes[lower].DY
        assert abs(moved["dead"]) < 1e-8 * unstayed
    assert_same_forces(model, "dead", Statics(frame, SITE, Loads()), 0)
