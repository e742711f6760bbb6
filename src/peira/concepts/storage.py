"""The saved form of a hierarchy: a NumPy .npz archive of a JSON header and three arrays.

Only the examples and the tree's shape are stored. Every statistic is counted again on loading.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from peira import limits
from peira.concepts.arrays import MOST_CHILDREN, NONE, OPERATORS
from peira.concepts.outline import Outline
from peira.concepts.properties import Property
from peira.concepts.schema import Schema
from peira.concepts.score import Score
from peira.errors import PeiraError
from peira.files import replace_file
from peira.space import Floats

FORMAT = "peira-hierarchy"
VERSION = 1
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError,
    ValueError, TypeError, LookupError,
)  # fmt: skip


def dumps(outline: Outline) -> bytes:
    """The hierarchy as bytes. Equal hierarchies give equal contents."""
    cells, properties = outline.cells.copy(), []
    for each, column in zip(outline.schema.properties, cells.T, strict=True):
        if not isinstance(each.name, str | int):
            raise PeiraError(f"Cannot save the column name {each.name!r}. Rename it with text.")
        properties.append(asdict(_without_forgotten_levels(each, column)))
    header = {
        "format": FORMAT,
        "version": VERSION,
        "score": {"name": outline.score.name, "acuity": float(outline.score.acuity)},
        "properties": properties,
        "applied": outline.applied,
        "review_at": outline.review_at,
    }
    text, buffer = np.frombuffer(json.dumps(header).encode(), np.uint8), io.BytesIO()
    parents, leaves = outline.parents, outline.leaves
    np.savez_compressed(buffer, header=text, cells=cells, parents=parents, leaves=leaves)
    return buffer.getvalue()


def loads(data: bytes, source: object = "The data") -> Outline:
    """The hierarchy in these bytes. Nothing in them is ever run."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.within(size, limits.HIERARCHY_BYTES, "bytes in a saved hierarchy")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            newer = header["format"] == FORMAT and header["version"] > VERSION
            outline = None if newer else _checked(header, arrays)
    except _DAMAGE as error:
        raise PeiraError(
            f"{source} is damaged, or is not a saved concept hierarchy ({error}). "
            "Restore it from a copy, or fit the hierarchy again."
        ) from None
    if outline is None:
        raise PeiraError(
            f"{source} was saved by a newer peira, in format {header['version']}; "
            f"this one reads up to {VERSION}. Upgrade peira."
        )
    return outline


def save(outline: Outline, path: str | Path) -> None:
    replace_file(Path(path), dumps(outline))


def load(path: str | Path) -> Outline:
    try:
        limits.within(Path(path).stat().st_size, limits.HIERARCHY_BYTES, f"bytes in {path}")
        return loads(Path(path).read_bytes(), path)
    except OSError as error:
        raise PeiraError(f"Cannot read {path}: {error.strerror}.") from None


def _without_forgotten_levels(property: Property, cells: Floats) -> Property:
    """Drop the levels, such as names, that only forgotten examples had, and recode the cells."""
    if property.kind != "nominal" or property.declared:
        return property
    known = ~np.isnan(cells)
    used, cells[known] = np.unique(cells[known], return_inverse=True)
    return replace(property, levels=[property.levels[int(code)] for code in used])


def _checked(header: Any, arrays: Any) -> Outline:
    """The outline, once it is sure that the kernels cannot be led outside their arrays."""
    _require(header["format"] == FORMAT and header["version"] == VERSION, "header")
    schema = Schema(Property(**fields) for fields in header["properties"])
    cells = np.ascontiguousarray(arrays["cells"], dtype=float)
    parents, leaves = (arrays[k].astype(np.int64, casting="safe") for k in ("parents", "leaves"))
    applied = tuple(map(int, header["applied"]))
    _require(parents.ndim == leaves.ndim == 1 and len(applied) == len(OPERATORS), "shapes")
    _require(cells.shape == (len(leaves), len(schema.places)), "shapes")
    for each, column in zip(schema.properties, cells.T, strict=True):
        known = column[~np.isnan(column)]
        _require(each.kind in ("nominal", "ordinal", "continuous", None), "properties")
        _require(each.spread > 0 and 0 <= each.weight < np.inf > abs(each.centre), "scales")
        coded = (known % 1 == 0) & (known >= 0) & (known < len(each.levels))
        _require(np.isfinite(known) if each.kind == "continuous" else coded, "cells")
    numbers = np.arange(len(parents))
    _require((parents < numbers) & ((parents >= 0) | (numbers == 0)) & (parents >= NONE), "tree")
    _require((leaves >= NONE) & (leaves < len(parents)), "tree")
    children = np.bincount(parents[1:], minlength=len(parents))
    held = np.bincount(leaves[leaves != NONE], minlength=len(parents))
    _require(np.where(held, children == 0, (children > 1) & (children <= MOST_CHILDREN)), "tree")
    score = Score(**header["score"])
    outline = Outline(schema, score, cells, parents, leaves, applied, int(header["review_at"]))
    ends = outline.starts + outline.sizes
    _require(ends[1:] <= ends[parents[1:]], "tree")
    _require(parents[numbers[children > 0] + 1] == numbers[children > 0], "tree")
    return outline


def _require(condition: Any, part: str) -> None:
    if not np.all(condition):
        raise ValueError(f"inconsistent {part}")
