"""The properties together: a user's frame to cells, and cells to what the kernels take."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

import numpy as np

from peira.concepts.arrays import NONE, Examples
from peira.concepts.properties import Declaration, Property
from peira.concepts.scales import grained, scales_of, squashed, unsquashed
from peira.errors import PeiraError, suggest
from peira.space import Floats
from peira.space.values import folded
from peira.tables.column import Column


class Schema:
    """The properties in order. `cells` has a column for each."""

    def __init__(self, properties: Iterable[Property] = ()) -> None:
        self.properties = list(properties)
        self.places = {each.name: place for place, each in enumerate(self.properties)}
        self._lay_out()

    @classmethod
    def declaring(cls, names: Iterable[Hashable], given: Mapping[Any, Declaration]) -> "Schema":
        """The properties with these names, then any others that are declared in full."""
        names = list(names)
        for name, declaration in given.items():
            if name not in names and isinstance(declaration, str):
                raise PeiraError(f"There is no column {name!r}. {suggest(name, names)}")
        return cls(
            Property.of(name, given[name]) if name in given else Property(name)
            for name in dict.fromkeys([*names, *given])
        )

    def place(self, name: Hashable) -> int:
        """Where the property with this name is."""
        if (place := self.find(name)) is None:
            raise PeiraError(f"There is no property {name!r}. {suggest(name, self.places)}")
        return place

    def find(self, name: Hashable) -> int | None:
        """Where the property is, overlooking letter case if no name matches exactly."""
        if name in self.places:
            return self.places[name]
        matches = [place for own, place in self.places.items() if folded(own) == folded(name)]
        return matches[0] if len(matches) == 1 else None

    def match(self, columns: Sequence[Column]) -> dict[int, Column]:
        """The column for each property that has one. Others are passed over, unless misspelt."""
        matched = {self.places[c.name]: c for c in columns if c.name in self.places}
        strangers = []
        for column in (c for c in columns if c.name not in self.places):
            if (place := self.find(column.name)) is None or place in matched:
                strangers.append(column.name)
            else:
                matched[place] = column
        absent = [str(name) for name, place in self.places.items() if place not in matched]
        for name in strangers:
            if not matched or get_close_matches(str(name), absent, cutoff=0.8):
                raise PeiraError(f"The column {name!r} is not a property. {suggest(name, absent)}")
        return matched

    def read(self, columns: Sequence[Column], learning: bool = False) -> Floats:
        """The cells of these columns. When learning, new columns and levels are added."""
        for column in columns if learning else ():
            if self.find(column.name) is None:
                self.places[column.name] = len(self.properties)
                self.properties.append(Property(column.name))
        cells = np.full((len(columns[0]) if columns else 0, len(self.properties)), np.nan)
        for place, column in self.match(columns).items():
            cells[:, place] = self.properties[place].read(column, learning)
        return cells

    def read_row(self, row: Mapping[Hashable, Any], learning: bool) -> Floats | None:
        """A short cut to the cells of one row; None when it needs `read`."""
        cells = [np.nan] * len(self.properties)
        for name, value in row.items():
            place = self.places.get(name)
            if place is None or self.properties[place].kind is None:
                return None
            cells[place] = self.properties[place].cell(value, learning)
        return np.array([cells], dtype=float)

    @contextmanager
    def unchanged_on_error(self) -> Iterator[None]:
        """Take back the columns and levels of a table that turns out to hold a mistake."""
        before = [(each.kind, len(each.levels)) for each in self.properties]
        try:
            yield
        except BaseException:
            del self.properties[len(before) :]
            self.places = {each.name: place for place, each in enumerate(self.properties)}
            for each, state in zip(self.properties, before, strict=True):
                each.roll_back(*state)
            raise

    def values(self, cells: Floats) -> dict[Any, Any]:
        """One example's cells as the user's values."""
        return {
            each.name: each.value(x)
            for each, x in zip(self.properties, cells.tolist(), strict=True)
        }

    def review(self, cells: Floats, insist: bool = False) -> bool:
        """Take the scales from these examples, unless the old ones suit. Says whether it did."""
        scales = list(zip(scales_of(self.properties, cells), self.properties, strict=True))
        if not insist and all(scale.suits(each) for scale, each in scales):
            return False
        for (scale, each), column in zip(scales, cells.T, strict=True):
            each.centre, each.spread, each.weight = scale.centre, scale.spread, scale.weight
            each.is_id = scale.is_id
            if each.kind == "continuous" and not each.declared:
                each.whole = not (np.floor(column) < column).any()
        self._lay_out()
        return True

    def weigh(self, weights: Floats) -> None:
        """Set every property's weight."""
        for each, weight in zip(self.properties, weights.tolist(), strict=True):
            each.weight = weight
        self._lay_out()

    def surprised_by(self, cells: Floats) -> bool:
        """Whether a property that was empty or constant has shown another value."""
        if cells.shape[1] != self._width:
            return True
        if not self._idle:
            return False
        centres = [self.properties[place].centre for place in self._idle]
        idle = cells[:, self._idle]
        return bool((~np.isnan(idle) & ((idle != centres) | self._unseen)).any())

    @property
    def level_counts(self) -> list[int]:
        """How many levels each tally has."""
        return [len(self.properties[place].levels) for place in self.tallied]

    def weights(self, places: list[int]) -> Floats:
        """The weights of the tallies or the measures. An ordinal is half of each."""
        chosen = [self.properties[place] for place in places]
        return np.array([each.weight / (1 + (each.kind == "ordinal")) for each in chosen])

    def encode(self, cells: Floats) -> Examples:
        """Cells as the kernels take them."""
        codes, numbers = cells.take(self._tallied, axis=1), cells.take(self._measured, axis=1)
        if len(self._logs):
            numbers[:, self._logs] = np.log(numbers[:, self._logs])
        measures = grained(squashed((numbers - self._centres) / self._spreads))
        return Examples(np.fmax(codes, NONE).astype(np.int32, order="C"), measures)

    def distances(self, rows: Examples, to: Examples) -> Floats:
        """From each row to one row, over the cells that the one has.

        Another level adds 1, as do two spreads of a number. A gap adds a half.
        """
        (codes,), (measures,) = to
        distances = np.zeros(len(rows.codes))
        for i, weight in enumerate(self.weights(self.tallied) * (codes != NONE)):
            if weight:
                own = rows.codes[:, i]
                distances += weight * (own != codes[i]) - weight / 2 * (own == NONE)
        for i, weight in enumerate(self.weights(self.measured) * ~np.isnan(measures)):
            if weight:
                distances += (
                    weight / 2 * np.nan_to_num(np.abs(rows.measures[:, i] - measures[i]), nan=1)
                )
        return distances

    def measure(self, place: int, cells: Floats) -> Floats:
        """One property's numbers on the scale of its measure."""
        each = self.properties[place]
        return squashed(((np.log(cells) if each.log else cells) - each.centre) / each.spread)

    def unmeasure(self, place: int, measures: Floats) -> Floats:
        """The inverse of `measure`."""
        each = self.properties[place]
        numbers = each.centre + each.spread * unsquashed(measures)
        return np.exp(numbers) if each.log else numbers

    def in_units(self, place: int, mean: Floats, deviation: Floats) -> tuple[Floats, Floats]:
        """A measure's mean and standard deviation as a central value and a deviation in units."""
        low, centre, high = self.unmeasure(place, mean + np.outer([-1, 0, 1], deviation))
        return centre, high / 2 - low / 2

    def _lay_out(self) -> None:
        counted = [(place, each) for place, each in enumerate(self.properties) if each.weight]
        self.tallied = [place for place, each in counted if each.kind != "continuous"]
        self.measured = [place for place, each in counted if each.kind != "nominal"]
        self._tallied, self._measured = np.array(self.tallied, int), np.array(self.measured, int)
        measured = [self.properties[place] for place in self.measured]
        self._logs = np.flatnonzero([each.log for each in measured])
        self._centres = np.array([each.centre for each in measured])
        self._spreads = np.array([each.spread for each in measured])
        self.counted = np.array([each.weight > 0 for each in self.properties], bool)
        self.nominal = np.array([each.kind == "nominal" for each in self.properties], bool)
        self.identifying = np.array([each.identifies for each in self.properties], bool)
        self._width = len(self.properties)
        self._idle = [place for place, each in enumerate(self.properties) if _is_idle(each)]
        self._unseen = np.array([self.properties[place].kind is None for place in self._idle])


def _is_idle(property: Property) -> bool:
    """Whether a property has no weight only because it has not varied yet."""
    constant = property.kind == "continuous"
    return not property.weight and not property.identifies and (constant or property.kind is None)
