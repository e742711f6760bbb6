"""The colours of every page and figure. Blue against orange survives each colour blindness."""

PASS = "#0b6bb0"
FAIL = "#c8560a"
PASS_WASH = "#b5d7f2"
FAIL_WASH = "#fad3ae"
INK = "#1b2430"
MUTED = "#586474"
LINE = "#d9dee5"
PANEL = "#f4f6f9"

# Okabe and Ito's colours, for classes.
_CLASSES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5a800", "#555555")


def of_class(code: int) -> str:
    """The colour of the class with this index."""
    return _CLASSES[code % len(_CLASSES)]
