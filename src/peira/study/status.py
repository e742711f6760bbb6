"""Where a study stands. This reads the store alone and fits no model, so it is quick."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from peira.simulators.protocol import Failure
from peira.study.store import Store


@dataclass(frozen=True)
class Status:
    """Counts of runs, and why those that failed did."""

    done: int
    failed: int
    pending: int
    abandoned: int
    spent: int  # runs that count toward the budget
    budget: int | None
    causes: Mapping[str, int]  # most common first; one run's own words stand for its kind
    stopped: str = ""  # why the call of `run` that returned this came to an end


def status_of(store: Store, budget: int | None) -> Status:
    """The status of the study in a store."""
    runs = store.runs()
    states = Counter(run.state for run in runs)
    causes = [run.cause or "" for run in runs if run.state == "failed"]
    kinds = {cause: Failure(cause).kind for cause in causes}
    example = {kind: cause for cause, kind in kinds.items()}
    return Status(
        done=states["done"],
        failed=states["failed"],
        pending=states["pending"],
        abandoned=states["abandoned"],
        spent=sum(run.spent for run in runs),
        budget=budget,
        causes=dict(Counter(example[kinds[cause]] for cause in causes).most_common()),
    )
