"""Which of a pool's columns are factors, and of what kind, when the user does not say."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from peira import limits
from peira.errors import PeiraError
from peira.space import Factor, Floats, Levels, Range, Value, fingerprints
from peira.space.values import as_text
from peira.study.runs import Run
from peira.tables.column import Column
from peira.tables.headers import key_of
from peira.tables.levels import as_levels, spread
from peira.tables.table import Table

_NAMED_ID = re.compile(
    r"(.*[ _.-])?(id|uuid|guid)|unnamed: ?\d+|pool_(run|note|p_pass|passes)|notes?"
)
_LIKE_AN_ID = re.compile(
    r"#|.*[ _.-](no|nr|name|code|key)\.?|column 1|(no|nr)\.?|number|index|idx|row|serial|key|code"
    r"|name|sample|specimen|candidate|item|record|case|run|design"
)
_FEW_LEVELS = 20
_SHORTEST_COUNT = 30  # fewer consecutive integers may well be settings


def infer_factors(
    table: Table, columns: Mapping[str, int], runs: Sequence[Run], constraints: Sequence[str]
) -> dict[str, tuple[Factor, Floats]]:
    """Each factor with its column as points hold it, in the order of their names.

    Ids and columns that never vary are left out, unless a constraint uses them or no other is left.
    """
    mentioned = " ".join(constraints)
    needed = {n for n in columns if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", mentioned)}
    past = {n: [v for run in runs if (v := run.inputs.get(n)) is not None] for n in columns}

    def typed(name: str) -> Column:
        words = any(isinstance(value, str) for value in past[name]) or _is_named_id(name)
        return table.column(columns[name], levels=words and name not in needed)

    names = sorted(columns, key=key_of)
    varying = {
        name: column
        for name in names
        if name in needed or not _is_named_id(name)
        if _varies(column := typed(name), past[name]) or name in needed
    }
    ids = _ids(varying) - needed
    kept = {name: column for name, column in varying.items() if name not in ids} or varying
    kept = kept or {name: each for name in names if not (each := typed(name)).gaps.all()}
    if not kept:
        raise PeiraError(f"No column of {table.source} is left to be a factor. Add one.")
    for name, column in kept.items():
        infinite = np.flatnonzero(np.isinf(column.values))[:1].tolist()
        advice = "it is infinite. Give a finite number, or leave it empty."
        table.refuse(dict.fromkeys(infinite, advice), columns[name])
    return {name: _factor(column, past[name]) for name, column in kept.items()}


def _is_named_id(name: str) -> bool:
    return bool(_NAMED_ID.fullmatch(name.casefold()) or re.search(r"[a-z](Id|ID)$", name))


def _varies(column: Column, past: Sequence[Value]) -> bool:
    given = column.values[~column.gaps]
    if not len(given):
        return False
    if given.min() < given.max() or (column.levels is not None and len(given) < len(column)):
        return True
    first = given[0] if column.levels is None else column.levels[int(given[0])]
    return any(value != first for value in past)


def _ids(columns: Mapping[str, Column]) -> set[str]:
    """The columns that name the rows, and say nothing else about them."""
    suspects = {n: c for n, c in columns.items() if c.levels is not None or c.whole}
    counts = {name: len(np.unique(each.values[~each.gaps])) for name, each in suspects.items()}
    if not suspects:
        return set()
    rows = _distinct_rows(list(columns.values()))
    ids = set()
    for name, column in suspects.items():
        count, unique = counts[name], counts[name] == rows
        if _LIKE_AN_ID.fullmatch(name.casefold()) and count > 0.9 * rows:
            is_id = True
        elif column.levels is None:
            low, high = np.nanmin(column.values), np.nanmax(column.values)
            counts_up = low in (0, 1) and bool(high - low < count)
            is_id = unique and count >= _SHORTEST_COUNT and counts_up
        elif count > _FEW_LEVELS:
            is_id = not column.ordered and (count > rows / 2 or count > limits.LEVELS)
        else:
            rest = [each for other, each in columns.items() if other != name]
            is_id = unique and count > 3 and not column.ordered and _distinct_rows(rest) == rows
        if is_id:
            ids.add(name)
    return ids


def _distinct_rows(columns: Sequence[Column]) -> int:
    digests = np.sort(fingerprints(np.array([column.values for column in columns]).T))
    return 1 + int(np.count_nonzero(digests[1:] != digests[:-1])) if columns else 1


def _factor(column: Column, past: Sequence[Value]) -> tuple[Factor, Floats]:
    if column.levels is None and not column.gaps.all():
        numbers = [float(value) for value in past]
        low = min([float(np.nanmin(column.values)), *numbers])
        high = max([float(np.nanmax(column.values)), *numbers])
        whole = column.whole and high - low < 1e14 and all(map(float.is_integer, numbers))
        if low < high:
            return Range(low, high, step=1 if whole else None), column.values
    column = as_levels(column)
    by_text = {as_text(level): level for level in [*past, *(column.levels or ())]}
    own = [as_text(level) for level in column.levels or ()]
    texts = list(dict.fromkeys([*own, *by_text])) if column.ordered else sorted(by_text)
    places = {text: place for place, text in enumerate(texts)}
    codes, _ = spread(column, [places[text] for text in own])
    return Levels([by_text[text] for text in texts], ordered=column.ordered), codes
