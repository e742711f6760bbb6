"""One analysis: a design at a site, to its checks, quantities and cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from peira.bridge import checks
from peira.bridge.basis import CUSTOMARY, Basis
from peira.bridge.checks import Check
from peira.bridge.costs import Quantities, measure, price
from peira.bridge.design import Design, require_covered
from peira.bridge.frame import Frame
from peira.bridge.modes import Modes
from peira.bridge.specification import Specification
from peira.bridge.statics import Statics
from peira.models.threads import one_thread

# The buckling check fails long before this. The cap keeps the other checks finite meanwhile.
_MOST_AMPLIFICATION = 10.0


@dataclass(frozen=True)
class Analysis:
    """What one design does at one site."""

    site: Specification
    design: Design
    basis: Basis
    checks: Mapping[str, Check]
    quantities: Quantities
    costs: Mapping[str, float]  # euros, by part
    frequency: float  # of the first vertical mode, Hz
    amplifier: float  # on moments, for second-order effects
    pylons_buckle: bool  # rather than the deck

    @cached_property
    def cost(self) -> float:
        """The whole cost in euros."""
        return sum(self.costs.values())

    @property
    def utilisation(self) -> dict[str, float]:
        """Each check's utilisation."""
        return {name: check.utilisation for name, check in self.checks.items()}

    @cached_property
    def failures(self) -> list[Check]:
        """The checks that fail, the worst first."""
        failing = (check for check in self.checks.values() if not check.passes)
        return sorted(failing, key=lambda check: -check.ratio)

    @property
    def passes(self) -> bool:
        """Whether every check holds."""
        return not self.failures

    @property
    def excess(self) -> float:
        """How far the design is from passing: the sum of utilisation above 1."""
        return sum(check.ratio - 1 for check in self.failures)

    @property
    def governing(self) -> Check:
        """The check with the least to spare."""
        return max(self.checks.values(), key=lambda check: check.ratio)


def analyse(site: Specification, design: Design, basis: Basis = CUSTOMARY) -> Analysis:
    """Analyse and check a design. One that the model does not cover is refused."""
    require_covered(design, site.span)
    with one_thread():
        return _analyse(site, design, basis)


def _analyse(site: Specification, design: Design, basis: Basis) -> Analysis:
    frame, limits = Frame(site, design, basis.loads.surfacing), basis.limits
    statics, modes = Statics(frame, site, basis.loads), Modes(frame)
    buckling = modes.buckling(statics.stay_forces_fully_loaded())
    amplifier = 1 / max(1 - 1 / buckling.factor, 1 / _MOST_AMPLIFICATION)
    frequency = modes.vertical_frequency()
    flutter = checks.flutter_speed(frame, design, site, frequency)
    uplift = checks.uplift_check(statics, site)
    made = (
        *checks.stay_checks(statics, limits),
        *checks.deck_checks(statics, design.deck, amplifier, basis),
        *checks.pylon_checks(statics, amplifier, limits),
        checks.deflection_check(statics, site, limits),
        uplift,
        Check("buckling", buckling.factor, limits.buckling, "", at_least=True),
        Check("flutter", flutter, limits.flutter * site.wind, "m/s", at_least=True),
    )
    quantities = measure(frame, design, site, uplift.value)
    return Analysis(
        site=site,
        design=design,
        basis=basis,
        checks={check.name: check for check in made},
        quantities=quantities,
        costs=price(quantities, design, basis.rates),
        frequency=frequency,
        amplifier=amplifier,
        pylons_buckle=buckling.in_pylons,
    )
