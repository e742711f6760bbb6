"""A run: one experiment, from the moment it is asked for."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias

State: TypeAlias = Literal["pending", "done", "failed", "abandoned"]
Origin: TypeAlias = Literal["chosen", "audit", "proposed", "repeated", "imported"]


@dataclass(frozen=True)
class Run:
    """One experiment as the store holds it."""

    id: int
    inputs: dict[str, Any]  # the factors; for a pool, the other columns of the user's row too
    state: State = "pending"
    responses: dict[str, Any] = field(default_factory=dict)
    cause: str | None = None  # why it failed
    note: str = ""
    origin: Origin = "chosen"
    # The inputs that were asked for, when the operator set others.
    asked: dict[str, Any] | None = field(default=None, repr=False)
    # What the model said before the result was known.
    forecast: Mapping[str, Any] | None = field(default=None, repr=False)
    finished: int | None = field(default=None, repr=False)  # its place in the order of results
    session: str | None = field(default=None, repr=False)  # the loop that has it; None in a lab

    @property
    def spent(self) -> bool:
        """Whether it counts toward the budget."""
        return self.origin != "imported" and self.state != "abandoned"

    def copy(self) -> Self:
        """A run that the caller may change without changing the study."""
        inputs, responses = dict(self.inputs), dict(self.responses)
        return replace(self, inputs=inputs, responses=responses, forecast=deepcopy(self.forecast))


class Batch(list[Run]):
    """The runs that an ask gave. When they are fewer than were asked for, `note` says why."""

    def __init__(self, runs: Iterable[Run] = (), note: str = "") -> None:
        super().__init__(runs)
        self.note = note
