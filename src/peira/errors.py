"""The one exception that stands for a user's mistake, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class PeiraError(ValueError):
    """A mistake the user can put right. The message names the place and the remedy."""


def suggest(name: object, known: Iterable[object]) -> str:
    """The remedy for an unknown name: the nearest known one, or else the list of them."""
    names = [str(each) for each in known]
    by_folded = {each.casefold(): each for each in names}
    if near := get_close_matches(str(name).casefold()[:100], by_folded, n=1):
        return f"Did you mean {by_folded[near[0]]!r}?"
    shown = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    return f"Choose from: {shown}."
