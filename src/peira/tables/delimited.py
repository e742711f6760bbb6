"""The rows of a text file whose cells are set apart by commas, semicolons, tabs or bars."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from peira import limits
from peira.errors import PeiraError
from peira.tables.headers import HEAD_ROWS, find_header, names_found
from peira.tables.numerals import is_number

_SEPARATORS = "\t;|,"  # a tie goes to the first, since a comma may be a decimal mark
_BLOCK = 2**16
_LINE_END = re.compile(r"\r\n?|\n")
_BINARY = re.compile(r"[\x01-\x08\x0e-\x19]")
_END = "\0"  # a last line that no file holds; an unclosed quote swallows it


class _OpenQuoteError(PeiraError):
    """A cell that never ends, as a wrong separator can also make it seem."""


def delimited_rows(text: str, expected: Collection[str]) -> tuple[Iterator[list[str]], str]:
    """The rows, and the separator that was found."""
    if len(_BINARY.findall(text, 0, 2000)) > 20 or text.startswith(("%PDF", "PAR1", "SQLite f")):
        raise PeiraError("this is not a table that peira reads. Save it as CSV or XLSX.")
    text = unicodedata.normalize("NFC", text.replace("\0", "")).rstrip("\x1a")
    limits.within(max(map(text.count, "\n\r")), limits.TABLE_ROWS, "rows")
    if declared := re.match(r'"?sep=([^\r\n"\w])"?[\r\n]', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text, each, expected))
    limits.within(text.count(separator), limits.TABLE_CELLS, "cells")
    return _rows(text, separator), separator


def _fit(text: str, separator: str, expected: Collection[str]) -> tuple[int, int, bool]:
    """How well the separator suits: expected names found, then rows as wide as the header."""
    if text.find(separator, 0, 16 * _BLOCK) < 0 and separator != ";":
        return 0, 0, False
    head: list[list[str]] = []
    with suppress(_OpenQuoteError):  # the right separator will raise it again
        head.extend(islice(_rows(text, separator), HEAD_ROWS))
    if (place := find_header(head, expected)) is None:
        return 0, 0, False
    header = head[place]
    if len(header) < 2 or (separator == "," and is_number(",".join(header))):
        # One column, perhaps of numbers with decimal commas.
        return names_found(header, expected), 0, separator == "\t"
    alike = sum(len(row) == len(header) for row in head[place:])
    return names_found(header, expected), alike, True


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = chain.from_iterable(io.StringIO(block, newline="") for block in _blocks(text))
    reader = csv.reader(
        chain(lines, [_END]), delimiter=separator, skipinitialspace=separator != " "
    )
    count = 0
    with suppress(csv.Error):
        last = next(reader)
        count += 1
        for row in reader:
            if len(last) > limits.TABLE_COLUMNS:
                limits.within(len(last), limits.TABLE_COLUMNS, f"columns in row {count}")
            yield last
            last = row
            count += 1
        if last == [_END]:
            return
        raise _OpenQuoteError(f'row {count} opens a quote (") that is never closed. Close it.')
    raise _OpenQuoteError(
        f"near row {count + 1}, a cell runs past {csv.field_size_limit():,} characters. "
        'Shorten it, or look for a quote (") that is never closed.'
    )


def _blocks(text: str) -> Iterator[str]:
    """The text in pieces that end with a line, so that it is never copied whole."""
    start = 0
    while start < len(text):
        line_end = _LINE_END.search(text, start + _BLOCK, start + limits.TABLE_LINE_CHARACTERS)
        end = line_end.end() if line_end else len(text)
        limits.within(end - start, limits.TABLE_LINE_CHARACTERS, "characters in one line")
        yield text[start:end]
        start = end
