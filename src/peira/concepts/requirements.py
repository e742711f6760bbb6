"""A partial specification: for some properties a value, a (low, high) range or a set of values."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from peira.concepts.schema import Schema
from peira.errors import PeiraError, suggest
from peira.space import Floats, Value
from peira.space.typed import assignments, range_or_choice
from peira.space.values import as_text
from peira.tables.column import as_cell

_WIDTH = 0.25  # in spreads: a number this far outside a range has a quarter of the affinity
_MISMATCH = 1e-3  # the affinity of a wrong level


@dataclass(frozen=True)
class Requirement:
    """The cells that one property may have, as closed spans."""

    schema: Schema
    place: int
    spans: Floats  # rows of low and high

    @property
    def name(self) -> Hashable:
        return self.schema.properties[self.place].name

    def holds(self, cell: float) -> bool:
        return bool(((self.spans[:, 0] <= cell) & (cell <= self.spans[:, 1])).any())

    def affinity(self, cells: Floats) -> Floats:
        """1 for a cell that is allowed, less the further off it is, and NaN for a gap."""
        allowed = self._closest(cells)
        if self.schema.properties[self.place].kind == "nominal":
            near = np.full(len(cells), _MISMATCH)
        else:
            off = self.schema.measure(self.place, cells) - self.schema.measure(self.place, allowed)
            near = (1 - 1e-9) / (1 + (off / _WIDTH) ** 2) ** 2
        return np.where(np.isnan(cells), np.nan, np.where(allowed == cells, 1.0, near))

    def nearest(self, cell: float) -> Value | None:
        """The allowed value closest to this cell."""
        each = self.schema.properties[self.place]
        return each.value(self._closest(np.array([each.centre if math.isnan(cell) else cell]))[0])

    def _closest(self, cells: Floats) -> Floats:
        best: Floats = np.clip(cells, *self.spans[0])
        for span in self.spans[1:]:
            other = np.clip(cells, *span)
            best = np.where(np.abs(other - cells) < np.abs(best - cells), other, best)
        return best


def requirements_of(schema: Schema, specification: Mapping[Any, Any]) -> list[Requirement]:
    """A tuple is a range, with None for an open end; a set or a list is a choice. Gaps are free."""
    if not isinstance(specification, Mapping):
        raise PeiraError("The specification must be a dict, such as {'span': (100, 200)}.")
    requirements = []
    for name, wanted in specification.items():
        place = schema.place(name)
        if isinstance(wanted, tuple) and schema.properties[place].kind != "nominal":
            spans = [_range(schema, place, wanted)]
        elif isinstance(wanted, tuple | list | set | frozenset | range | np.ndarray):
            spans = sorted((_cell(schema, place, value),) * 2 for value in wanted)
        elif as_cell(wanted) is None:
            continue
        else:
            spans = [(_cell(schema, place, wanted),) * 2]
        if not spans:
            raise PeiraError(f"The choice for {name!r} is empty. List at least one value.")
        requirements.append(Requirement(schema, place, np.array(spans, dtype=float)))
    return requirements


def _range(schema: Schema, place: int, ends: tuple[Any, ...]) -> tuple[float, float]:
    name = schema.properties[place].name
    if len(ends) != 2:
        raise PeiraError(f"The range for {name!r} must be (low, high). For a choice, give a set.")
    low, high = (
        open_end if end is None or end == open_end else _cell(schema, place, end)
        for end, open_end in zip(ends, (-math.inf, math.inf), strict=True)
    )
    if low > high:
        raise PeiraError(
            f"The range for {name!r} runs from {ends[0]} down to {ends[1]}. Swap them."
        )
    return low, high


def _cell(schema: Schema, place: int, value: object) -> float:
    each = schema.properties[place]
    cell = each.cell(value, learning=False)
    if math.isnan(cell):
        advice = suggest(value, map(as_text, each.levels)) if each.levels else "Leave it out."
        raise PeiraError(f"No example has {each.name} = {value!r}. {advice}")
    return cell


def parsed(schema: Schema, pairs: Iterable[str]) -> dict[Hashable, Any]:
    """A specification from the command line's pairs."""
    properties = {str(each.name): each for each in schema.properties}
    specification: dict[Hashable, Any] = {}
    for name, typed in assignments(pairs, properties, "property"):
        each, text = properties[name], typed.strip()
        if not text or (each.levels and not math.isnan(each.cell(text, learning=False))):
            specification[each.name] = text or None  # a level may have commas or dots of its own
        else:
            ordered, numeric = each.kind != "nominal", each.kind == "continuous"
            specification[each.name] = range_or_choice(name, text, ordered=ordered, numeric=numeric)
    return specification
