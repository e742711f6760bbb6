"""What the examples say about a property: where its numbers lie, and whether it counts at all."""

import re
from dataclasses import dataclass

import numpy as np

from peira.concepts.arrays import SLOTS, Measures
from peira.concepts.properties import Property
from peira.space import Floats, Ints

MANY_LEVELS = 16
_MOST_PAIRS = 20_000
_KNEE = 2.0  # spreads from the centre beyond which numbers are drawn in
# Measures are multiples of this. Their sums are then exact, so forgetting leaves no trace.
_GRAIN = 2.0**-12
_COUNTER = re.compile(
    r"(.*[\W_])?(id|index|idx|key|no|nr|row|run|serial)|unnamed: 0|", re.IGNORECASE
)


@dataclass(frozen=True)
class Scale:
    """The fields of a `Property` that come from its examples."""

    centre: float
    spread: float
    weight: float
    is_id: bool = False

    def suits(self, property: Property) -> bool:
        """Whether a tree grown with the property's present scale is good enough to keep."""
        if not self.weight or not property.weight:
            return (self.weight, self.is_id) == (property.weight, property.is_id)
        return (
            abs(self.weight - property.weight) < 0.25
            and abs(self.centre - property.centre) < 0.5 * self.spread
            and 2 / 3 < self.spread / property.spread < 3 / 2
        )


def squashed(standard: Floats) -> Floats:
    """Standardised numbers with their tails drawn in, so that no outlier outweighs the rest."""
    return _KNEE * np.arcsinh(np.arcsinh(np.clip(standard, -1e300, 1e300) / _KNEE))


def unsquashed(measures: Floats) -> Floats:
    """The inverse of `squashed`."""
    return _KNEE * np.sinh(np.sinh(np.clip(measures / _KNEE, -7, 7)))


def grained(measures: Floats) -> Measures:
    """Measures as the kernels take them."""
    return (np.rint(measures / _GRAIN) * _GRAIN).astype(np.float32, order="C")


def scales_of(properties: list[Property], cells: Floats) -> list[Scale]:
    """The scale that these examples give each property."""
    scales = [_scale(each, column) for each, column in zip(properties, cells.T, strict=True)]
    counted = [i for i, scale in enumerate(scales) if scale.weight]
    for i in counted:
        each, others = properties[i], [j for j in counted if j != i]
        many = each.kind == "nominal" and len(each.levels) > MANY_LEVELS
        if not many or each.declared:
            continue
        pairs = _pairs_sharing_a_level(cells[:, i])
        if not len(pairs[0]) and np.count_nonzero(~np.isnan(cells[:, i])) > MANY_LEVELS:
            scales[i] = Scale(0.0, 1.0, 0.0, is_id=True)
        elif others:
            kappa = max(_agreement(properties[j], scales[j], cells[:, j], pairs) for j in others)
            common = len(cells) >= 20 * len(each.levels) and len(each.levels) <= SLOTS
            weight = min(1.0, round(0.5 + kappa, 1)) if kappa else 0.3 * common
            scales[i] = Scale(0.0, 1.0, weight)
    return scales


def _scale(property: Property, cells: Floats) -> Scale:
    if property.declared:
        return Scale(property.centre, property.spread, property.weight)
    if property.kind != "continuous":
        counts = property.kind is not None and not property.ignored
        return Scale(property.centre, property.spread, float(counts))
    numbers = cells[~np.isnan(cells)]
    numbers = np.log(numbers) if property.log else numbers
    if not len(numbers):
        return Scale(0.0, 1.0, 0.0)
    centre = _middle(numbers)
    offsets = numbers - centre
    if not offsets.any():
        return Scale(centre, 1.0, 0.0)
    typical = _middle(np.abs(offsets[offsets != 0]))
    spread = typical * float(np.std(np.clip(offsets, -5 * typical, 5 * typical) / typical))
    is_id = _is_counter(property, numbers)
    return Scale(centre, spread, float(not property.ignored and not is_id), is_id)


def _middle(numbers: Floats) -> float:
    """The lower median: a value that was seen, and with two values never half an outlier."""
    place = (len(numbers) - 1) // 2
    return float(np.partition(numbers, place)[place])


def _is_counter(property: Property, numbers: Floats) -> bool:
    """Whether these are row numbers. Only the name tells them from a measurement in steps."""
    named = _COUNTER.fullmatch(str(property.name)) or str(property.name).endswith(("Id", "ID"))
    return bool(named) and not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers) > 8


def _pairs_sharing_a_level(codes: Floats) -> tuple[Ints, Ints]:
    order = np.random.default_rng(0).permutation(len(codes))[:200_000]
    order = order[np.argsort(codes[order], kind="stable")]
    same = codes[order[1:]] == codes[order[:-1]]
    return order[1:][same][:_MOST_PAIRS], order[:-1][same][:_MOST_PAIRS]


def _agreement(property: Property, scale: Scale, cells: Floats, pairs: tuple[Ints, Ints]) -> float:
    """How much closer these pairs of examples are on a property than chance would put them.

    It is Cohen's κ less three standard errors: 0 for an id, or for a code that means nothing.
    """
    first, second = (cells[side] for side in pairs)
    known = ~np.isnan(first + second)
    first, second = first[known], second[known]
    if len(first) < 4:
        return 0.0
    sides = np.array([second, np.random.default_rng(0).permutation(second)])
    if property.kind == "nominal":
        paired, chance = (sides != first).astype(float)
    else:
        paired, chance = np.minimum(np.abs(sides - first), 3 * scale.spread) / scale.spread
    margin = 3 * (max(paired.std(), chance.std()) + len(first) ** -0.5) * (2 / len(first)) ** 0.5
    return max(0.0, float((chance.mean() - paired.mean() - margin) / max(chance.mean(), 1e-9)))
