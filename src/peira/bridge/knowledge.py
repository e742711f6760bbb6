"""What BRIDGER knows: the starter set that comes with it, and the user's own examples."""

import os
from pathlib import Path
from typing import Self

import peira
from peira.bridge.casebook import Casebook
from peira.bridge.precedents import Aim, Example, Precedent
from peira.bridge.specification import Specification
from peira.errors import PeiraError

STARTER = Path(__file__).with_name("starter.db")


class Knowledge:
    """Precedents to design from. New ones go to the file at `path`, or else stay in memory."""

    def __init__(self, path: Path | str | None = None, *, starter: bool = True) -> None:
        path = None if path is None else Path(path).expanduser()
        if path is not None and path.resolve().is_relative_to(
            Path(peira.__file__).resolve().parent
        ):
            raise PeiraError(
                f"{path} is inside peira, where an upgrade would lose it. Move it out."
            )
        self.own = Casebook(path)
        self._books = {"own": self.own} | ({"starter": Casebook(STARTER)} if starter else {})

    @classmethod
    def open(cls, path: Path | None, *, starter: bool = True, create: bool = False) -> Self:
        """The knowledge in a named file, or in the user's usual one, which need not exist yet."""
        if path is not None and not create and not path.expanduser().exists():
            raise PeiraError(
                f"There is no knowledge file {path}. Check its name, or start it with "
                "`peira bridge accept` or `peira bridge train`."
            )
        usual = os.environ.get("PEIRA_BRIDGE_KNOWLEDGE") or Path.home() / ".peira" / "bridges.db"
        return cls(path or usual, starter=starter)

    @property
    def examples(self) -> list[Example]:
        """Every example, the user's own last."""
        return [each for book in reversed(self._books.values()) for each in book.examples]

    def recall(self, site: Specification, deck: str, aim: Aim) -> list[Precedent]:
        """The precedents with this deck and aim that bear on a site."""
        return [
            Precedent(book.examples[index], source, index + 1)
            for source, book in self._books.items()
            for index in book.recall(site, deck, aim)
        ]
