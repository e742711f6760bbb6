"""Constraints: conditions on the factors, evaluated on many points at once and never by `eval`."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import simpleeval

from peira import limits
from peira.errors import PeiraError, suggest
from peira.space.arrays import Floats, Points
from peira.space.factors import Factor, Levels

_CONSTANTS = {"pi": np.pi, "e": np.e, "true": True, "false": False}
_OF_ONE_NUMBER = "abs sqrt exp log log10 log2 sin cos tan asin acos atan tanh floor ceil"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    # A second argument would be NumPy's `out`; naming it makes that an error.
    **{name: functools.partial(getattr(np, name), out=None) for name in _OF_ONE_NUMBER.split()},
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
    "hypot": lambda *values: functools.reduce(np.hypot, values),
}
_ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.float_power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_GRAMMAR = (
    *_ARITHMETIC, *_COMPARISONS, ast.BinOp, ast.UnaryOp, ast.Not, ast.BoolOp, ast.And, ast.Or,
    ast.Compare, ast.IfExp, ast.Call, ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple,
)  # fmt: skip
_QUOTED_NAME = re.compile(r"`([^`]+)`")
_ROUNDING = 1e-13  # relative; lets 0.1 + 0.2 <= 0.3 hold


class Constraint:
    """A condition such as `width * height <= 4000` or `grade != "S235" or ribs >= 2`."""

    def __init__(self, text: str, factors: Mapping[str, Factor]) -> None:
        limits.within(len(text), limits.CONSTRAINT_CHARACTERS, "characters in a constraint")
        self.text = text
        self._factors = factors
        self._aliases = {name: f"_{i}_" for i, name in enumerate(_QUOTED_NAME.findall(text))}
        try:
            self._tree = self._parse()
            self.violation(np.array([[f.from_unit(np.array(0.5)) for f in factors.values()]]))
        except PeiraError as error:
            raise PeiraError(f"The constraint {text!r}: {error}") from None
        except (TypeError, ValueError, ArithmeticError, RecursionError, MemoryError):
            raise PeiraError(
                f"The constraint {text!r} cannot be worked out. Check that arithmetic is on "
                "numbers, and that each function has its arguments."
            ) from None

    def violation(self, points: Points) -> Floats:
        """Zero where the constraint holds; elsewhere, roughly how far the point is from that."""
        names: dict[str, Any] = dict(_CONSTANTS)
        for (name, factor), codes in zip(self._factors.items(), points.T, strict=True):
            if name in self.text:
                column = _column(factor, codes)
                names.update({name: column, self._aliases.get(name, name): column})
        with np.errstate(all="ignore"):
            return np.broadcast_to(_Evaluator(names).violation(self._tree), len(points))

    def _parse(self) -> ast.expr:
        source = _QUOTED_NAME.sub(lambda match: self._aliases[match[1]], self.text)
        source = source.replace("≤", "<=").replace("≥", ">=").replace("\n", " ").strip()
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source, mode="eval").body
        except SyntaxError:
            raise PeiraError(
                "it cannot be read. Write it like width * height <= 4000, with == for equality "
                "and `backticks` around a name that has spaces."
            ) from None
        for name in self._aliases:
            if name not in self._factors:
                raise PeiraError(f"{name!r} is not a factor. {suggest(name, self._factors)}")
        for node in ast.walk(tree):
            self._check(node)
        is_name = isinstance(tree, ast.Name) and isinstance(self._factors.get(tree.id), Levels)
        if not (is_name or _is_condition(tree)):
            raise PeiraError("it is not a condition. Compare it with something, as in ... <= 10.")
        return tree

    def _check(self, node: ast.AST) -> None:
        if isinstance(node, ast.BitXor):
            raise PeiraError("write a power with **, as in width**2.")
        if not isinstance(node, _GRAMMAR):
            raise PeiraError("use only arithmetic, comparisons, functions, and, or, not and in.")
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) not in _FUNCTIONS:
            name = ast.unparse(node.func)
            raise PeiraError(f"{name!r} is not a known function. {suggest(name, _FUNCTIONS)}")
        known = (self._factors, self._aliases.values(), _CONSTANTS, _FUNCTIONS)
        if isinstance(node, ast.Name) and not any(node.id in names for names in known):
            raise PeiraError(f"{node.id!r} is not a factor. {suggest(node.id, self._factors)}")


@dataclass(frozen=True)
class _TextColumn:
    """A factor with text levels: it can be compared, but takes no part in arithmetic."""

    factor: Levels
    codes: Floats


def _column(factor: Factor, codes: Floats) -> Floats | _TextColumn:
    if not isinstance(factor, Levels):
        return codes
    if any(isinstance(level, str) for level in factor.levels):
        return _TextColumn(factor, codes)
    values = np.array([*factor.levels, np.nan], dtype=float)
    return values[np.nan_to_num(codes, nan=-1).astype(np.int64)]


def _is_condition(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _is_condition(node.body) or _is_condition(node.orelse)
    negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return negated or isinstance(node, ast.Compare | ast.BoolOp)


class _Evaluator(simpleeval.SimpleEval):  # type: ignore[misc]
    """simpleeval, with logic that works on whole columns and measures how far it misses."""

    def __init__(self, names: dict[str, Any]) -> None:
        super().__init__(operators=_ARITHMETIC, functions=_FUNCTIONS, names=names)

    def _eval(self, node: ast.expr) -> Any:
        if isinstance(node, ast.IfExp):
            chosen = self.violation(node.test) == 0
            return np.where(chosen, self._eval(node.body), self._eval(node.orelse))
        if _is_condition(node):
            return (self.violation(node) == 0) * 1.0
        if isinstance(node, ast.List | ast.Tuple):
            raise PeiraError("a list belongs after in, as in ribs in [2, 4].")
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return float(node.value)
        return super()._eval(node)

    def violation(self, node: ast.expr) -> Any:
        if isinstance(node, ast.BoolOp):
            join = np.add if isinstance(node.op, ast.And) else np.minimum
            return functools.reduce(join, map(self.violation, node.values))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return (self.violation(node.operand) == 0) * 1.0
        if isinstance(node, ast.Compare):
            sides = pairwise([node.left, *node.comparators])
            return sum(self._compare(op, *pair) for op, pair in zip(node.ops, sides, strict=True))
        return np.where(np.abs(self._eval(node)) > 0, 0.0, 1.0)

    def _compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Any:
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple):
                raise PeiraError("in needs a list after it, as in ribs in [2, 4].")
            misses = (self._compare(ast.Eq(), left, each) for each in right.elts)
            nearest = functools.reduce(np.minimum, misses, np.float64(1.0))
            return nearest if isinstance(op, ast.In) else (nearest == 0) * 1.0
        a, b = _as_numbers(self._eval(left), self._eval(right), op)
        gap = np.subtract(a, b, dtype=float)
        gap = np.where(np.abs(gap) <= _ROUNDING * np.minimum(np.abs(a), np.abs(b)), 0.0, gap)
        if isinstance(op, ast.Gt | ast.GtE):
            gap = -gap
        if isinstance(op, ast.Eq | ast.NotEq):
            miss = np.abs(gap) if isinstance(op, ast.Eq) else (gap == 0) * 1.0
        else:
            strict = isinstance(op, ast.Lt | ast.Gt)
            miss = np.where(strict & (gap == 0), _ROUNDING, np.maximum(gap, 0))
        return np.nan_to_num(miss, nan=1e300, posinf=1e300)


def _as_numbers(a: Any, b: Any, op: ast.cmpop) -> tuple[Any, Any]:
    """Both sides of a comparison, with text levels replaced by their places in the list."""
    column = a if isinstance(a, _TextColumn) else b
    if not isinstance(column, _TextColumn):
        return a, b
    if not (column.factor.ordered or isinstance(op, ast.Eq | ast.NotEq)):
        raise PeiraError("these levels have no order. Use ==, != or in, or set ordered = true.")
    places = {level: float(place) for place, level in enumerate(column.factor.levels)}

    def place(side: Any) -> Any:
        if not isinstance(side, _TextColumn):
            return column.factor.encode(side)
        lookup = np.array([*(places.get(level, -1.0) for level in side.factor.levels), np.nan])
        return lookup[np.nan_to_num(side.codes, nan=-1).astype(int)]

    return place(a), place(b)
