"""Examples and the concept hierarchy over them, kept in memory or in a knowledge file."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from peira import limits
from peira.bridge.design import CHOICES, Design
from peira.bridge.precedents import Aim, Example, proportions
from peira.bridge.specification import Specification
from peira.concepts import storage
from peira.concepts.outline import Outline
from peira.concepts.synthesis import synthesize
from peira.errors import PeiraError
from peira.space import Levels
from peira.study.store import Store

FORMAT_VERSION = 1
_RECALLED = 24  # precedents enough to show a trend in each of a site's properties
_NOTE, _TREE = "bridge examples", "bridge hierarchy"
_NOMINAL = {**CHOICES, "aim": Levels(["cost", "reserve"])}


class Casebook:
    """One store of examples. Any number of processes may add to its file at once.

    The file is made by the first `add`. The examples in it are the record; the hierarchy saved
    beside them only spares a reader the wait for Numba, and catches up whenever it lags.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.examples: list[Example] = []
        self.unmet: list[Specification] = []  # training sites for which nothing passed
        self._outline: Outline | None = None
        self._store = Store(path) if path is not None and path.exists() else None
        if self._store is not None:
            # The hierarchy is read first, so that it is never ahead of the examples.
            if (tree := self._store.blob(_TREE)) is not None:
                with suppress(PeiraError):  # one that cannot be read is grown again
                    self._outline = storage.loads(tree)
            self._read(self._store)

    def add(self, examples: Iterable[Example], unmet: Iterable[Specification] = ()) -> int:
        """Store the examples that are new, then learn them. Returns how many there were."""
        if self._store is None and self.path is not None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        store = self._store = self._store or Store(self.path)
        with store.writing():
            note = self._read(store)
            known = set(self.examples)
            new = [each for each in dict.fromkeys(examples) if each not in known]
            limits.within(len(known) + len(new), limits.BRIDGE_EXAMPLES, "examples")
            note["examples"] += map(astuple, new)
            note["unmet"] += map(astuple, unmet)
            store.put_note(_NOTE, note)
        self._read(store)
        if self.examples:
            store.put_blob(_TREE, storage.dumps(self.hierarchy()))
        return len(new)

    def hierarchy(self) -> Outline:
        """ECOBWEB's concepts over every example's site and proportions."""
        learned = 0 if self._outline is None else len(self._outline.cells)
        if self._outline is None or learned < len(self.examples):
            self._outline = _grown(self._outline, [_row(e) for e in self.examples[learned:]])
        return self._outline

    def recall(self, site: Specification, deck: str, aim: Aim) -> list[int]:
        """The examples of this deck and aim that the hierarchy offers for a site, by index."""
        suited = {i for i, e in enumerate(self.examples) if (e.design.deck, e.aim) == (deck, aim)}
        if not suited:
            return []
        wanted = {
            "deck": deck,
            "aim": aim,
            "span": (0.95 * site.span, 1.05 * site.span),
            "lanes": site.lanes,
            "deck_height": (site.deck_height - 15, site.deck_height + 15),
            "wind": (site.wind - 8, site.wind + 8),
            "tie_down": (site.tie_down / 1.2, site.tie_down * 1.2),
        }
        cases = synthesize(self.hierarchy(), wanted, 2 * _RECALLED, "case")
        return [case.examples[0] for case in cases if case.examples[0] in suited][:_RECALLED]

    def _read(self, store: Store) -> dict[str, Any]:
        """Take in whatever has been added to the store, which only ever grows."""
        if store.revision:
            raise PeiraError(f"{self.path} holds a study's runs. Name another knowledge file.")
        empty = {"version": FORMAT_VERSION, "examples": [], "unmet": []}
        note: dict[str, Any] = store.note(_NOTE, empty)
        try:
            if note["version"] > FORMAT_VERSION:
                raise PeiraError("it is from a newer peira. Upgrade peira.")
            self.examples += [
                Example(Specification(*site), Design(*design), *rest)
                for site, design, *rest in note["examples"][len(self.examples) :]
            ]
            self.unmet = [Specification(*site) for site in note["unmet"]]
        except (LookupError, TypeError, ValueError) as error:
            raise PeiraError(f"Cannot read the knowledge file {self.path}: {error}") from None
        return note


def _row(example: Example) -> dict[str, Any]:
    design = example.design
    shape = proportions(example.site, design)
    return asdict(example.site) | design.family._asdict() | {"aim": example.aim} | shape


def _grown(outline: Outline | None, rows: list[dict[str, Any]]) -> Outline:
    from peira.concepts.schema import Schema
    from peira.concepts.score import Score
    from peira.concepts.taxonomy import Taxonomy
    from peira.tables.frames import read_frame

    if outline is None:
        kinds: dict[str, Any] = {name: _NOMINAL.get(name, "continuous") for name in rows[0]}
        taxonomy = Taxonomy(Schema.declaring(rows[0], kinds), Score())
    else:
        taxonomy = Taxonomy.restored(outline)
    taxonomy.learn(taxonomy.schema.read(read_frame(rows), learning=True))
    return taxonomy.outline
