"""Redesign: from failed checks to changes, one remedy at a time."""

from collections.abc import Iterator

from peira.bridge.analysis import Analysis
from peira.bridge.analyst import Analyst
from peira.bridge.checks import Check
from peira.bridge.design import Design
from peira.bridge.remedies import Remedy, remedies_for
from peira.bridge.scope import Scope
from peira.bridge.trace import step
from peira.bridge.trimming import rescue

_MOST_STEPS = 16
_STRIDE = (0.05, 0.35)  # of a property's range: for a near miss, and at most
_WORTHWHILE = 0.01  # the least gain in utilisation that shows a remedy to be working


def redesign(start: Design, scope: Scope, analyst: Analyst) -> tuple[Analysis, list[str]]:
    """A passing design, or else the nearest miss, with the trace of changes that led to it."""
    nearest, trace = _by_remedies(start, scope, analyst)
    rescued = rescue(nearest, scope, analyst)
    if rescued is not nearest:
        reason = f"{' and '.join(map(str, nearest.failures))}, and no one remedy is enough"
        trace.append(step(reason, nearest.design, rescued.design))
    return rescued, trace


def _by_remedies(start: Design, scope: Scope, analyst: Analyst) -> tuple[Analysis, list[str]]:
    path, trace = [analyst(start)], []
    useless: set[tuple[str, Remedy]] = set()
    applied: set[Remedy] = set()
    for _ in range(_MOST_STEPS):
        current = path[-1]
        # A change is never undone: the next remedy in the table is tried instead.
        options = (
            (check, remedy, design)
            for check, remedy, design in _options(current, scope)
            if (check.name, remedy) not in useless and not any(map(remedy.undoes, applied))
        )
        if (option := next(options, None)) is None:
            break
        check, remedy, design = option
        after = analyst(design).checks.get(check.name)
        if after is None or after.passes or after.ratio < check.ratio - _WORTHWHILE:
            applied.add(remedy)
            path.append(analyst(design))
            trace.append(step(check, current.design, design))
        else:
            useless.add((check.name, remedy))
    nearest = min(range(len(path)), key=lambda index: path[index].excess)
    return path[nearest], trace[:nearest]


def _options(current: Analysis, scope: Scope) -> Iterator[tuple[Check, Remedy, Design]]:
    """The changes that the scope allows: the worst check first, and its remedies in order."""
    for check in current.failures:
        for remedy in remedies_for(check.name, current):
            if (design := _apply(remedy, check, current.design, scope)) != current.design:
                yield check, remedy, design


def _apply(remedy: Remedy, check: Check, design: Design, scope: Scope) -> Design:
    if isinstance(remedy.to, str):
        return scope.change(design, remedy.name, remedy.to)
    low, high = scope.bounds(design.family).get(remedy.name, (0, 0))
    stride = min(_STRIDE[0] + 2 * (check.ratio - 1), _STRIDE[1]) * (high - low)
    return scope.change(design, remedy.name, getattr(design, remedy.name) + remedy.to * stride)
