"""A concept tree that opens and closes, without any script."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from peira.concepts.descriptions import Concept
from peira.explain.wording import brief, counted
from peira.report.page import render

_MOST_CONCEPTS = 600
_MOST_MARKS = 5
_MOST_VALUES = 40


class Branch(NamedTuple):
    """One concept, in words."""

    size: str
    share: float  # of the whole tree
    text: str
    details: Mapping[str, Mapping[str, str]]  # under each heading, values by name
    children: Sequence["Branch"]


def tree_page(root: Concept, title: str) -> str:
    """A page with the largest concepts from `root` down."""
    opened = _opened(root)
    return render(
        "tree.html",
        title=title,
        size=root.size,
        branches=[_branch(root, root.size, opened)],
        cut=_is_cut(root, opened),
    )


def in_words(values: Mapping[Any, Any]) -> dict[str, str]:
    """The first of a design's or an example's values that are not gaps."""
    known = [(name, value) for name, value in values.items() if value is not None]
    return {str(name): brief(value) for name, value in known[:_MOST_VALUES]}


def _opened(root: Concept) -> set[int]:
    """The numbers of the concepts whose children are shown: the largest, while there is room."""
    waiting, opened, shown = [(-root.size, root.number, root)], set(), 1
    while waiting and shown < _MOST_CONCEPTS:
        *_, concept = heapq.heappop(waiting)
        opened.add(concept.number)
        shown += len(concept.children)
        for child in concept.children:
            heapq.heappush(waiting, (-child.size, child.number, child))
    return opened


def _is_cut(concept: Concept, opened: set[int]) -> bool:
    if concept.number not in opened:
        return bool(concept.children)
    return any(_is_cut(child, opened) for child in concept.children)


def _branch(concept: Concept, total: int, opened: set[int]) -> Branch:
    marks = [str(each) for each in concept.characteristics]
    more = f", and {len(marks) - _MOST_MARKS} more" * (len(marks) > _MOST_MARKS)
    children = concept.children if concept.number in opened else ()
    heading = f"Concept {concept.number}, {'typically' if concept.size > 1 else 'the example'}"
    return Branch(
        counted(concept.size, "example"),
        concept.size / total,
        ", ".join(marks[:_MOST_MARKS]) + more,
        {heading: in_words(concept.typical)},
        [_branch(child, total, opened) for child in children],
    )
