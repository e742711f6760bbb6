"""Conditions on one factor, with round thresholds, and the search for a box made of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from peira.explain.wording import listing, setting, with_unit
from peira.space import Factor, Floats, Ints, Levels, Mask, Points, Range, Space
from peira.space.values import is_gap

_CUTS = 48  # thresholds tried on each factor
_FEW_STEPS = 200  # "ribs ≤ 3" reads better than "ribs < 4", but "pay < 4000" than "pay ≤ 3999"
_MOST_FACTORS = 4
_MOST_NAMED = 5  # levels that one condition may list
_PRICE = 0.94  # each bound must earn its place: it keeps this share of the box's merit
_LEVEL_PRICE = 0.985  # and so must each level that is named after the first
_STRICTNESS = (1, 2, 3, 5)  # powers of precision in the merit, tightened in turn


@dataclass(frozen=True, repr=False)
class Condition:
    """`low <= value < high`, or one of some levels. Levels are held as their indices."""

    name: str
    factor: Factor = field(compare=False)
    low: float = -math.inf
    high: float = math.inf
    levels: frozenset[int] | None = None

    def holds(self, codes: Floats) -> Mask:
        """Which of the factor's encoded values meet it. A gap never does."""
        if self.levels is not None:
            return np.isin(codes, list(self.levels))
        return (codes >= self.low) & (codes < self.high)

    def met_by(self, inputs: Mapping[str, object]) -> bool:
        """Whether a design meets it."""
        value = inputs.get(self.name)
        return not is_gap(value) and bool(self.holds(np.array(self.factor.encode(value))))

    def __repr__(self) -> str:
        factor = self.factor
        if isinstance(factor, Range):
            return self._interval(factor)
        words = [setting(level, factor.unit) for level in factor.levels]
        if self.levels is not None:
            others = len(words) - len(self.levels)
            negated = 0 < others < len(self.levels)
            named = [word for i, word in enumerate(words) if (i in self.levels) != negated]
            if negated and others > 1:
                return f"{self.name} is none of {', '.join(named)}"
            return f"{self.name} is {'not ' * negated}{listing(named, 'or')}"
        first, *rest = words[int(max(self.low, 0)) : int(min(self.high, len(words)))]
        if not rest:
            return f"{self.name} is {first}"
        if self.high == math.inf:
            return f"{self.name} is {first} or higher"
        if self.low == -math.inf:
            return f"{self.name} is {rest[-1]} or lower"
        return f"{self.name} is {first} to {rest[-1]}"

    def _interval(self, factor: Range) -> str:
        sign, high = "<", self.high
        if factor.step and high < math.inf and (factor.count or 0) <= _FEW_STEPS:
            sign, high = "≤", float(factor.settable(np.array(high - factor.step)))
        if high in (self.low, factor.low) and sign == "≤":
            text = f"{self.name} = {setting(high)}"
        elif factor.step and self.low + factor.step / 2 > factor.high:
            text = f"{self.name} = {setting(self.low)}"
        elif high == math.inf:
            text = f"{self.name} ≥ {setting(self.low)}"
        elif self.low == -math.inf:
            text = f"{self.name} {sign} {setting(high)}"
        else:
            text = f"{setting(self.low)} ≤ {self.name} {sign} {setting(high)}"
        return with_unit(text, factor.unit)


def inside(space: Space, conditions: Sequence[Condition], points: Points) -> Mask:
    """Which points meet every condition."""
    names = list(space.factors)
    met = np.ones(len(points), dtype=bool)
    for condition in conditions:
        met &= condition.holds(points[:, names.index(condition.name)])
    return met


def as_seen(factor: Factor, codes: Floats) -> Factor:
    """The factor, with a step of 1 if it has none and yet its values are whole, as in a pool."""
    if isinstance(factor, Range) and factor.step is None and 1 <= factor.high - factor.low < 1e5:
        whole = factor.low % 1 == 0 and not np.nan_to_num(codes % 1).any()
        return replace(factor, step=1) if whole else factor
    return factor


def round_to(values: Floats, spacing: Floats) -> Floats:
    """Each value as a multiple of 1, 2 or 5 times a power of ten, about `spacing` in size."""
    decade = 10 ** np.floor(np.log10(1.3 * spacing))
    lead = 1.3 * spacing / decade
    step = decade * np.select([lead >= 5, lead >= 2], [5, 2], 1)
    return np.array([float(f"{value:.12g}") for value in np.round(values / step) * step + 0.0])


class BoxSearch:
    """Finds boxes that hold much of a chance and little else.

    A box's merit is the chance that it holds, times a power of how far its precision has come
    from the base rate toward 1. One factor's condition is changed at a time, for the best gain.
    Raising the power by stages lets the box close in on its target gradually.
    """

    def __init__(self, space: Space, points: Points, chance: Floats) -> None:
        self._space, self._chance, self._base = space, chance, float(chance.mean())
        self._factors = [
            (name, as_seen(factor, codes))
            for (name, factor), codes in zip(space.factors.items(), points.T, strict=True)
        ]
        likeliest = np.flatnonzero(chance > chance.max() / 2)[:1000]
        guide = np.vstack([points[:1000], points[likeliest]])  # fine cuts where the target lies
        self._cuts = [_cuts(factor, guide[:, i]) for i, (_, factor) in enumerate(self._factors)]
        self._columns = np.ascontiguousarray(points.T)
        self._bins = [self._binned(index) for index in range(len(self._factors))]

    def best(self, among: Mask) -> list[Condition]:
        """The best box for some of the points."""
        box: dict[int, Condition] = {}
        for power in _STRICTNESS:
            for _ in range(3 * _MOST_FACTORS):
                changed = self._improved(box, among, power)
                if changed == box:
                    break
                box = changed
        return [box[index] for index in sorted(box)]

    def _improved(self, box: dict[int, Condition], among: Mask, power: int) -> dict[int, Condition]:
        met = {index: each.holds(self._columns[index]) for index, each in box.items()}

        def rows_without(index: int) -> Ints:
            return np.flatnonzero(np.all([among, *(met[i] for i in met if i != index)], axis=0))

        def price_without(index: int) -> float:
            return math.prod(_price(each) for i, each in box.items() if i != index)

        within = rows_without(-1)
        best, most = box, self._whole(within, power) * price_without(-1) * (1 + 1e-9)
        for index in box if len(box) == _MOST_FACTORS else range(len(self._factors)):
            rows = rows_without(index) if index in box else within
            merit, condition = self._best_condition(index, rows, power)
            if merit * price_without(index) > most:
                best, most = box | {index: condition}, merit * price_without(index)
            if index in box and (merit := self._whole(rows, power)) * price_without(index) >= most:
                best = {i: each for i, each in box.items() if i != index}
                most = merit * price_without(index)
        return best

    def _whole(self, rows: Ints, power: int) -> float:
        return float(self._merit(self._chance[rows].sum(), np.array(len(rows)), power))

    def _merit(self, held: Floats, counts: Floats, power: int) -> Floats:
        # Two imagined points at the base rate keep a box of a few lucky points from winning.
        precision = (held + 2 * self._base) / (np.maximum(counts, 0) + 2)
        gain = np.clip((precision - self._base) / (1 - self._base), 0, 1)
        return np.asarray(held * gain**power)

    def _best_condition(self, index: int, rows: Ints, power: int) -> tuple[float, Condition]:
        (name, factor), cuts, bins = self._factors[index], self._cuts[index], self._bins[index]
        size = len(cuts) + 2
        held = np.bincount(bins[rows], self._chance[rows], size)[:-1].astype(float)
        counts = np.bincount(bins[rows], minlength=size)[:-1].astype(float)
        if self._space.nominal[index]:
            merit, levels = self._best_levels(held, counts, power)
            return merit, Condition(name, factor, levels=levels)
        held, counts = (np.append(0, np.cumsum(each)) for each in (held, counts))
        first, last, prices = _intervals(size)
        merits = self._merit(held[last] - held[first], counts[last] - counts[first], power)
        merits *= prices
        best = np.argmax(merits)
        edges = [-math.inf, *cuts.tolist(), math.inf]
        return float(merits[best]), Condition(name, factor, edges[first[best]], edges[last[best]])

    def _best_levels(
        self, held: Floats, counts: Floats, power: int
    ) -> tuple[float, frozenset[int]]:
        """The best few levels, or all but the worst few."""
        present = np.flatnonzero(counts)
        order = present[np.argsort(-held[present] / counts[present], kind="stable")]
        if len(order) < 2:
            return 0.0, frozenset()
        kept = np.arange(1, len(order))
        merits = self._merit(np.cumsum(held[order])[:-1], np.cumsum(counts[order])[:-1], power)
        named = np.minimum(kept, len(order) - kept)
        merits *= _PRICE * _LEVEL_PRICE ** (named - 1) * (named <= _MOST_NAMED)
        size = kept[np.argmax(merits)]
        if size <= len(order) - size:
            return float(merits.max()), frozenset(order[:size].tolist())
        return float(merits.max()), frozenset(range(len(counts))) - set(order[size:].tolist())

    def _binned(self, index: int) -> Ints:
        """How many cuts each point has reached. Gaps get a last bin of their own."""
        column, cuts = self._columns[index], self._cuts[index]
        return np.where(np.isnan(column), len(cuts) + 1, np.searchsorted(cuts, column, "right"))


@cache
def _intervals(edges: int) -> tuple[Ints, Ints, Floats]:
    """Every pair of edges, and what its bounds cost. The outermost two bound nothing."""
    first, last = np.triu_indices(edges, 1)
    bounds = (first > 0) * 1 + (last < edges - 1)
    return first, last, _PRICE**bounds * (bounds > 0)


def _price(condition: Condition) -> float:
    if condition.levels is None:
        return _PRICE ** (math.isfinite(condition.low) + math.isfinite(condition.high))
    named = min(len(condition.levels), (condition.factor.count or 0) - len(condition.levels))
    return _PRICE * _LEVEL_PRICE ** (named - 1)


def _cuts(factor: Factor, guide: Floats) -> Floats:
    """The thresholds worth trying, already rounded as they will be printed."""
    if isinstance(factor, Levels) and not (factor.ordered and factor.count > _CUTS):
        return np.arange(1.0, factor.count)
    known = guide[~np.isnan(guide)]
    cuts = np.unique(known)
    if len(cuts) > _CUTS:
        cuts = np.unique(np.quantile(known, np.linspace(0, 1, _CUTS + 1), method="lower"))
    if len(cuts) < 2:
        return cuts[:0]
    lowest, highest = cuts[[0, -1]]
    if len(np.unique(known)) > _CUTS:
        cuts = round_to(cuts, np.gradient(cuts))[1:-1] if len(cuts) > 2 else cuts
    elif isinstance(factor, Range):  # few values: a round number between each two, if there is one
        gaps = np.diff(cuts)
        between = round_to(cuts[1:] - gaps / 2, gaps / 1.4)
        cuts = np.where(gaps > 2.5 * (factor.step or 0), between, cuts[1:])
    if factor.count is not None:
        cuts = factor.settable(cuts)
    return np.unique(cuts[(cuts > lowest) & (cuts <= highest)])
