"""Where a study stands. This reads the store alone and fits no model, so it is quick."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from peira.simulators.protocol import Failure
from peira.study.planning.ledger import Ledger
from peira.study.settings import Settings
from peira.study.store import Store


@dataclass(frozen=True)
class Status:
    """Counts of runs, why those that failed did, and the error of the map."""

    done: int
    failed: int
    pending: int
    abandoned: int
    spent: int  # runs that count toward the budget
    budget: int | None
    causes: Mapping[str, int]  # most common first; one run's own words stand for its kind
    passed: int | None  # None when the study has no limits
    error: float | None  # this and its 90% interval are None when they cannot be told
    error_low: float | None
    error_high: float | None
    runs_needed: int | None  # roughly, to reach the target or, without one, to halve the error
    summary: str  # the error in words, or why it cannot be told
    model: str | None  # the model last fitted
    failure_share: float | None  # the share of the space where that model expects no result
    drift: str  # what is known of drift; empty when there is none
    stale: int  # runs from before the latest drift
    stopped: str = ""  # why the call of `run` that returned this came to an end


def status_of(
    store: Store, settings: Settings, budget: int | None = None, target: float | None = None
) -> Status:
    """The status of the study in a store. A budget or target stands in for the settings' own."""
    runs = store.runs()
    ledger = Ledger(store, settings.responses)
    books = ledger.informed(ledger.books(runs), ledger.workings("assessed"))
    found = books.assessment(target or settings.target_error or store.note("target"))
    reading = next(reversed(books.workings.readings), None)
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
        budget=budget or settings.budget,
        causes=dict(Counter(example[kinds[cause]] for cause in causes).most_common()),
        passed=books.outcomes.count(True) if ledger.has_verdict else None,
        error=found.error,
        error_low=found.low,
        error_high=found.high,
        runs_needed=found.runs_needed,
        summary=str(found),
        model=reading.model if reading else None,
        failure_share=reading.failure_share if reading else None,
        drift=books.drift.news(books.stale),
        stale=books.stale,
    )
