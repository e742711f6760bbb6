"""The bridge analysis as a study's simulator."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from peira.bridge.analysis import analyse
from peira.bridge.design import Design, read_design
from peira.bridge.specification import SITE_RANGES, Specification

REFERENCE_SITE = Specification(span=400, lanes=4)
REFERENCE_DESIGN = Design(
    deck="composite",
    pylon="H",
    layout="fan",
    side_span=0.40,
    pylon_height=0.22,
    stays=12,
    lowest_anchor=0.65,
    stay_dead_stress=0.28,
    backstay_dead_stress=0.25,
    leg_depth=6.0,
    deck_depth=2.5,
    thickness=0.015,
)

# The checks of each part of the bridge, by how their names begin.
_PARTS = {
    "cables": ("stay", "backstay", "pretension"),
    "girder": ("deck", "deflection"),
    "towers": ("pylon",),
}


def simulate(inputs: Mapping[str, Any]) -> dict[str, float]:
    """Each check's utilisation, the worst of each part, and the `cost` in millions of euros.

    `inputs` holds any properties of the site or the design. The rest are the reference bridge's.
    """
    of_site = {name: value for name, value in inputs.items() if name in SITE_RANGES}
    of_design = {name: value for name, value in inputs.items() if name not in SITE_RANGES}
    site = Specification.of(asdict(REFERENCE_SITE) | of_site)
    analysis = analyse(site, read_design(asdict(REFERENCE_DESIGN) | of_design, site.span))
    utilisation = analysis.utilisation
    worst = {
        part: max(value for name, value in utilisation.items() if name.startswith(starts))
        for part, starts in _PARTS.items()
    }
    return {**utilisation, **worst, "cost": analysis.cost / 1e6}
