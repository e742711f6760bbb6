"""Reading designs, and a basis of design, from the files that users write or `design` wrote."""

import json
import math
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from peira import limits
from peira.bridge.analysis import Analysis, analyse
from peira.bridge.basis import CUSTOMARY, Basis, read_basis
from peira.bridge.design import (
    CHOICES,
    PROPERTIES,
    Design,
    ranges_for,
    read_design,
    require_property,
)
from peira.bridge.specification import SITE_RANGES, Specification
from peira.bridge.writing import FORMAT_VERSION, RESULT_KEYS
from peira.errors import PeiraError, suggest
from peira.space import Factor, Number, Range, Space
from peira.space.typed import given_from
from peira.space.values import plain
from peira.study.studyfile import naming
from peira.tables.headers import key_of
from peira.tables.text import decode

_INPUTS = (*SITE_RANGES, *PROPERTIES)
# For their units and levels alone: the ranges that apply depend on the site and the deck.
_KINDS: dict[str, Factor] = {**SITE_RANGES, **CHOICES, **ranges_for(400, "composite")}
_GROUPS = ("specification", "site", "design")
_NAMES = {key_of(name): name for name in (*_INPUTS, *_GROUPS, *Basis.model_fields, *RESULT_KEYS)}


class Bridge(NamedTuple):
    """All that an analysis needs."""

    site: Specification
    design: Design
    basis: Basis = CUSTOMARY


def read_bridges(path: Path) -> list[Bridge]:
    """The designs in a TOML or JSON file, or in the rows of a table. Results in it are ignored."""
    if path.suffix.casefold() in (".csv", ".tsv", ".xlsx"):
        return _from_table(path)
    document = _document(path)
    entries = document if isinstance(document, list) else [document]
    with naming(str(path)):
        _require_some(len(entries))
    bridges = []
    for number, entry in enumerate(entries, start=1):
        with naming(f"{path}, design {number}" if len(entries) > 1 else str(path)):
            bridges.append(_bridge(entry))
    return bridges


def analyse_file(path: Path, basis: Basis | None = None) -> list[Analysis]:
    """Analyse each design in a file: under `basis` if given, or else under the file's own."""
    return [analyse(each.site, each.design, basis or each.basis) for each in read_bridges(path)]


def read_basis_file(path: Path) -> Basis:
    """The basis of design that a file overrides under `loads`, `limits` and `rates`."""
    document = _document(path)
    with naming(str(path)):
        if not isinstance(document, dict):
            raise PeiraError("it must hold tables named loads, limits or rates.")
        return read_basis(document)


def read_given(pairs: Sequence[str]) -> dict[str, Any]:
    """Properties as typed on a command line: NAME=VALUE, NAME=LOW..HIGH or NAME=A,B."""
    parts = [pair.partition("=") for pair in pairs]
    for name, equals, _ in parts:
        if equals and not name.endswith(("<", ">")):
            require_property(_known_name(name))
    space = Space({name: _KINDS[name] for name in PROPERTIES}, {"cost": Number()})
    return given_from(space, [_known_name(name) + equals + text for name, equals, text in parts])


def _known_name(key: str) -> str:
    """A property's own name for any spelling of it, such as "Side span"."""
    return _NAMES.get(key_of(key), key)


def _document(path: Path) -> Any:
    if not path.exists() or path.is_dir():
        raise PeiraError(f"There is no file {path}.")
    with naming(str(path)), path.open("rb") as file:
        data = file.read(limits.BRIDGE_FILE_BYTES + 1)
        if len(data) > limits.BRIDGE_FILE_BYTES:
            raise PeiraError(f"it is over the limit of {limits.BRIDGE_FILE_BYTES:,} bytes.")
        text = decode(data)
        # A TOML file may begin with [ too, but never with [{.
        is_json = path.suffix.casefold() == ".json" or text.lstrip("[ \t\r\n").startswith("{")
        try:
            return json.loads(text, object_pairs_hook=_unique) if is_json else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise PeiraError(
                f"this is not valid {'JSON' if is_json else 'TOML'}: {error}. Text needs straight "
                "double quotes, and a number a decimal point and no unit."
            ) from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in values:
            raise PeiraError(f"{name} is given twice")
        values[name] = value
    return values


def _bridge(entry: object) -> Bridge:
    if not isinstance(entry, Mapping):
        raise PeiraError("a design must be a table of names and values.")
    if (version := plain(entry.get("version", FORMAT_VERSION))) != FORMAT_VERSION:
        raise PeiraError(
            f"it has version {version}, and this peira reads {FORMAT_VERSION}. Upgrade."
        )
    pairs, tables = [], {}
    for key, value in entry.items():
        name = _known_name(key)
        if name in Basis.model_fields:
            tables[name] = value
        elif name in _GROUPS and isinstance(value, Mapping):
            pairs += [(_known_name(inner), each) for inner, each in value.items()]
        elif name not in RESULT_KEYS:
            pairs.append((name, value))
    values = _unique(pairs)
    for name in values:
        if name not in _INPUTS:
            raise PeiraError(f"{name!r} is not a known property. {suggest(name, _INPUTS)}")
    site = Specification.of({name: values.pop(name) for name in SITE_RANGES if name in values})
    return Bridge(site, read_design(values, site.span), read_basis(tables))


def _from_table(path: Path) -> list[Bridge]:
    from peira.tables.encoding import encode
    from peira.tables.reading import read_table

    table = read_table(path, expect=_INPUTS)
    with naming(str(path)):
        _require_some(len(table))
    overrides = [
        f"{name}.{key}" for name, values in CUSTOMARY.model_dump().items() for key in values
    ]
    found = table.find([*_INPUTS, *overrides])
    # A table may hold any other columns, so a misspelt name must not turn into a default.
    for name in SITE_RANGES:
        if name not in found:
            raise table.lacks(name)
    table.refuse(table.row_faults)
    columns = {}
    for name, index in found.items():
        kind = _KINDS.get(name, Range(0, 1))
        codes, faults = encode(table, index, name, kind)
        table.refuse(faults, index)
        columns[name] = [None if math.isnan(code) else kind.decode(code) for code in codes.tolist()]
    bridges = []
    for row in range(len(table)):
        entry: dict[str, Any] = {}
        for name, cells in columns.items():
            group, _, key = name.rpartition(".")
            if cells[row] is None and name in SITE_RANGES:
                raise PeiraError(f"{table.place(row, found[name])}: the cell is empty. Fill it in.")
            if cells[row] is not None:
                entry.setdefault(group or "design", {})[key] = cells[row]
        with naming(table.place(row)):
            bridges.append(_bridge(entry))
    return bridges


def _require_some(count: int) -> None:
    limits.within(count, limits.BRIDGE_DESIGNS, "designs")
    if not count:
        raise PeiraError("it holds no design.")
