"""What a simulator is: it turns inputs into responses or a failure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from peira.space import Response


@dataclass(frozen=True)
class Failure:
    """Return or tell this in place of responses when an experiment gives no result."""

    cause: str = "failed"

    @property
    def kind(self) -> str:
        """The cause without the numbers of this one run, so that like failures match."""
        head, colon, detail = self.cause.partition(": ")
        return head + colon + re.sub(r"(?<!\w)[-+]?\d[\d.]*([eE][-+]?\d+)?", "#", detail)


@dataclass(frozen=True)
class Job:
    """One run, as a worker receives it."""

    run: int
    inputs: Mapping[str, Any]
    responses: "Mapping[str, Response]"
    folder: Path | None = None  # where to work; None for a temporary folder
    session: str = ""  # marks the processes started for it, so that they can be ended later


@dataclass(frozen=True)
class Outcome:
    """What came of a job. A failed one keeps whatever values it did give."""

    responses: Mapping[str, Any]
    cause: str | None = None  # why it failed; None when it did not
    logs: Mapping[str, bytes] = field(default_factory=dict)  # the end of each output, by file name


class LostRunError(Exception):
    """The run was cut short from outside. That says nothing about the design, so it goes again."""


@runtime_checkable
class Simulator(Protocol):
    """Runs experiments. A plain function of the inputs serves too, wherever one is asked for."""

    def perform(self, job: Job) -> Outcome:
        """Run one job. It raises only when the set-up is at fault, never the design."""
