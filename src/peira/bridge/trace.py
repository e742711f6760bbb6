"""The steps from a first candidate to a finished design, as an engineer would note them."""

from peira.bridge.design import CHOICES, DIMENSIONS, Design, dimensions_of


def step(reason: object, before: Design, after: Design) -> str:
    """One line, such as "backstay range 231 > 200 MPa: side span 0.42 to 0.39 L"."""
    changes = []
    for name in (*CHOICES, *dimensions_of(after.layout)):
        old, new = getattr(before, name), getattr(after, name)
        if old != new and name in CHOICES:
            changes.append(f"{name} {old} to {new}")
        elif old != new:
            label, unit, _ = DIMENSIONS[name]
            changes.append(f"{label} {old:.4g} to {new:.4g} {unit}".rstrip())
    return f"{reason}: {', '.join(changes)}"
