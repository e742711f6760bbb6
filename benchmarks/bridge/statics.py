"""The static analysis beside OpenSeesPy: pretension, influence lines and envelopes.

python -m benchmarks.bridge.statics [--quick]
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import openseespy.opensees as ops

from benchmarks.summary import markdown, mean_interval
from peira.bridge.basis import Loads
from peira.bridge.frame import Frame
from peira.bridge.simulator import REFERENCE_DESIGN, REFERENCE_SITE
from peira.bridge.specification import Specification
from peira.bridge.statics import Statics

BOX = replace(REFERENCE_DESIGN, deck="concrete", thickness=0.5)
BRIDGES = {
    "120 m, concrete": (Specification(120, 2), replace(BOX, stays=6)),
    "400 m, composite": (REFERENCE_SITE, REFERENCE_DESIGN),
    "450 m, concrete": (Specification(450, 6), replace(BOX, stays=36)),
}


def ours(site, design):
    """Everything that the checks need, from the design onwards."""
    frame = Frame(site, design, Loads().surfacing)
    statics = Statics(frame, site, Loads())
    statics.stay_stress(), statics.deck_stress(1), statics.pylon_stress(1), statics.uplift()
    statics.deflection()
    return frame, statics


def opensees(frame):
    """Pretension and the stays' influence lines, on a model whose geometry is handed over.

    The matrix is factored once for each model, and only displacements are read back. Member
    forces and envelopes are left out, in OpenSees's favour.
    """
    shape = frame.geometry
    nodes, uppers = len(shape.x), (len(shape.x) + shape.pylon_node).tolist()
    lowers, half = shape.deck_node.tolist(), len(shape.sin) // 2
    cos, sin = shape.cos.tolist(), shape.sin.tolist()

    # A stay and its mirror image carry one force, which halves the load cases.
    _members(frame)
    _ready()
    mirror = np.roll(np.arange(half), half // 2) + half
    pulls = [
        [
            load
            for s in (i, mirror[i])
            for load in ((lowers[s], cos[s], sin[s]), (uppers[s], -cos[s], -sin[s]))
        ]
        for i in range(half)
    ]
    weight = [(i, 0.0, -frame.dead_load * share) for i, share in enumerate(shape.deck_share)]
    held = [(uppers[i], 1) if shape.backstay[i] else (lowers[i], 2) for i in range(half)]
    moved = np.array([_solve(loads, held) for loads in (weight, *pulls)])
    pretension = np.linalg.solve(moved[1:].T, -moved[0])

    _members(frame)
    for i, (modulus, area) in enumerate(zip(frame.stay_modulus, frame.stay_area, strict=True)):
        ops.uniaxialMaterial("Elastic", i, modulus)
        ops.element("Truss", 10_000 + i, lowers[i], uppers[i], area, i)
    _ready()
    # By reciprocity, one case for each stay gives its whole line: fewer than one for each node.
    deck = [(i, 2) for i in range(nodes)]
    lines = [
        _solve([(lowers[s], cos[s], sin[s]), (uppers[s], -cos[s], -sin[s])], deck)
        for s in range(2 * half)
    ]
    stiffness = frame.stay_modulus * frame.stay_area / shape.length
    return pretension, np.array(lines) * stiffness[:, None]


def _members(frame):
    shape = frame.geometry
    ops.wipe()
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    ops.geomTransf("Linear", 1)
    chains = [(frame.deck, [(x, shape.deck_level) for x in shape.x.tolist()])]
    chains += [(frame.pylon, [(shape.x[i], y) for y in shape.y]) for i in shape.supports[1:3]]
    tag = 0
    for section, places in chains:
        for index, place in enumerate(places):
            ops.node(tag, *map(float, place))
            if index:
                sizes = (section.area, section.modulus, section.inertia)
                ops.element("elasticBeamColumn", tag, tag - 1, tag, *sizes, 1)
            elif tag:
                ops.fix(tag, 1, 1, 1)
            tag += 1
    for node in shape.supports.tolist():
        ops.fix(node, int(node == shape.held), 1, 0)


def _ready():
    ops.timeSeries("Constant", 1)
    ops.constraints("Plain")
    ops.numberer("RCM")
    ops.system("BandSPD")  # the fastest of its solvers that we tried
    ops.algorithm("Linear", "-factorOnce")
    ops.integrator("LoadControl", 0.0)
    ops.analysis("Static")


def _solve(loads, read):
    ops.pattern("Plain", 1, 1)
    for node, x, y in loads:
        ops.load(node, x, y, 0.0)
    ops.analyze(1)
    moved = [ops.nodeDisp(node, freedom) for node, freedom in read]
    ops.remove("loadPattern", 1)
    return moved


def _seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    repeats = 2 if parser.parse_args().quick else 30
    rows = []
    for name, bridge in BRIDGES.items():
        frame, statics = ours(*bridge)
        pretension, lines = opensees(frame)
        apart = (
            np.abs(pretension / frame.pretension[: len(pretension)] - 1).max(),
            np.abs(lines - statics.stay_force[:, 1:]).max() / np.abs(lines).max(),
        )
        pairs = np.array(
            [(_seconds(ours, *bridge), _seconds(opensees, frame)) for _ in range(repeats)]
        )
        ratio, error = mean_interval(pairs[:, 1] / pairs[:, 0])
        times = [f"{1000 * each:.2f}" for each in np.median(pairs, axis=0)]
        size = len(frame.geometry.x), len(frame.pretension)
        rows.append(
            [name, *size, *times, f"{ratio:.1f} ± {error:.1f}", *map("{:.0e}".format, apart)]
        )
    header = ["Bridge", "Deck nodes", "Stays", "peira, ms", "OpenSeesPy, ms", "Ratio"]
    print(markdown([*header, "Pretensions differ by", "Lines differ by"], rows))


if __name__ == "__main__":
    main()
