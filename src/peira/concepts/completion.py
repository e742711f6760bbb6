"""Predictions in the user's terms: filled columns, and distributions with their support."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from peira.concepts.prediction import forecasts
from peira.concepts.properties import Property
from peira.concepts.taxonomy import Taxonomy
from peira.errors import PeiraError
from peira.space import Floats, Value
from peira.tables.column import Column


@dataclass(frozen=True)
class Distribution:
    """One property for some rows: `probabilities` if it has levels, else `mean` and `std`."""

    support: Floats  # the effective number of examples behind each row
    levels: tuple[Value, ...] = ()
    probabilities: Floats | None = None  # rows × levels
    mean: Floats | None = None
    std: Floats | None = None


def distribution(taxonomy: Taxonomy, cells: Floats, name: Hashable) -> Distribution:
    """What the other cells of each row say about a property."""
    taxonomy.require_examples()
    place = taxonomy.schema.place(name)
    each, support = taxonomy.schema.properties[place], np.empty(len(cells))
    if not _predictable(each):
        raise PeiraError(f"{name!r} is empty, ignored or an id, so it cannot be predicted.")
    cells[:, place] = np.nan
    numeric = each.kind == "continuous"
    out = np.empty((len(cells), 2 if numeric else len(each.levels)))
    for part, forecast in forecasts(taxonomy, cells, levels=len(each.levels)):
        out[part] = (
            np.transpose(forecast.number(place)) if numeric else forecast.probabilities(place)
        )
        support[part] = forecast.support
    if numeric:
        return Distribution(support, mean=out[:, 0], std=out[:, 1])
    return Distribution(support, tuple(each.levels), out)


def completed(
    taxonomy: Taxonomy, columns: Sequence[Column], names: Iterable[Hashable] | None
) -> list[Column]:
    """The columns that had gaps or were absent, filled. One search serves all of a row's gaps."""
    taxonomy.require_examples()
    schema = taxonomy.schema
    given, cells = schema.match(columns), schema.read(columns)
    names = [names] if isinstance(names, str | int) else names
    places = range(len(schema.properties)) if names is None else map(schema.place, names)
    absent = np.ones(len(cells), bool)
    gaps = {p: given[p].gaps if p in given else absent for p in places}
    gaps = {
        p: mask for p, mask in gaps.items() if mask.any() and _predictable(schema.properties[p])
    }
    if not gaps:
        return []
    # Rows with like gaps go together, so that a property with few gaps is read for few rows.
    rows = np.lexsort(sorted(gaps.values(), key=np.count_nonzero, reverse=True)[:8])
    rows = rows[np.any(list(gaps.values()), axis=0)[rows]]
    guesses = {place: np.full(len(cells), np.nan) for place in gaps}
    levels = max(len(schema.properties[place].levels) for place in gaps)
    for part, forecast in forecasts(taxonomy, cells[rows], levels=levels):
        for place, mask in gaps.items():
            if mask[rows[part]].any():
                guesses[place][rows[part]] = forecast.best(place)
    return [_filled(schema.properties[p], given.get(p), guesses[p]) for p in gaps]


def _predictable(property: Property) -> bool:
    return (property.kind == "continuous" or bool(property.levels)) and not property.identifies


def _filled(property: Property, given: Column | None, guesses: Floats) -> Column:
    """The user's own cells, just as they were, and the guesses in the gaps."""
    levels = None if property.kind == "continuous" else tuple(property.levels)
    guessed = Column(property.name, guesses, levels, property.kind == "ordinal", property.whole)
    if given is None or given.gaps.all():
        return guessed if given is None else guessed.named(given.name)
    if levels is None and given.levels is None:
        values = np.where(given.gaps, guesses, given.values)
        return Column(given.name, values, whole=given.whole and property.whole)
    pairs = zip(given.cells(), guessed.cells(), strict=True)
    return Column.of(given.name, [guess if cell is None else cell for cell, guess in pairs])
