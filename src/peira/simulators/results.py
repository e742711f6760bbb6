"""From whatever a simulator or a person reports, to an outcome that can be stored."""

import math
from collections.abc import Mapping
from typing import Any

from peira.errors import PeiraError
from peira.simulators.protocol import Failure, Outcome
from peira.space import Response
from peira.space.values import is_gap, plain

_MOST_EXTRAS = 200


def outcome_of(result: object, responses: Mapping[str, Response], *, strict: bool) -> Outcome:
    """Read a result. A missing or non-finite response makes it a failure.

    An unreadable value does too, unless `strict`: then a person is there to put it right.
    Single values under other names are kept beside the responses, since they were paid for.
    """
    if isinstance(result, Failure):
        return Outcome({}, str(result.cause) or "failed")
    if result is None:
        return Outcome({}, "no result")
    given = _by_name(result, responses)
    if given is None:
        problem = f"the result must be a dict of {', '.join(responses)}, not {result!r:.80}"
        if strict:
            raise PeiraError(f"{problem[0].upper()}{problem[1:]}.")
        return Outcome({}, problem)
    values, causes = {}, []
    for name, response in responses.items():
        value = given.pop(name, None)
        try:
            values[name], cause = _read(value, response)
        except PeiraError as error:
            if strict:
                raise PeiraError(f"The response {name!r}: {error}") from None
            values[name], cause = None, f"cannot be read: {str(error).rstrip('.')}"
        if cause:
            causes.append(f"{name} {cause}")
    extras = {name: plain(value) for name, value in given.items() if _is_single(value)}
    kept = {name: value for name, value in values.items() if value is not None}
    return Outcome(kept | dict(list(extras.items())[:_MOST_EXTRAS]), "; ".join(causes) or None)


def _by_name(result: Any, responses: Mapping[str, Response]) -> dict[str, Any] | None:
    if not hasattr(result, "items"):
        return dict.fromkeys(responses, result) if len(responses) == 1 else None
    given = {str(name): value for name, value in result.items()}
    unmatched = {name.casefold(): name for name in responses if name not in given}
    return {
        name if name in responses else unmatched.get(name.strip().casefold(), name): value
        for name, value in given.items()
    }


def _read(value: object, response: Response) -> tuple[Any, str | None]:
    """The value to store, and what is wrong with it."""
    if value is not None and not _is_single(value) and not is_gap(value):
        raise PeiraError(f"{value!r:.80} is not a single value.")
    if is_gap(value):
        return None, "is NaN" if isinstance(value, float) else "is missing"
    read = response.read(value)
    if isinstance(read, float) and not math.isfinite(read):
        return None, "is NaN" if math.isnan(read) else "is infinite"
    return read, None


def _is_single(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= 10_000
    return getattr(value, "size", None) == 1 or not (hasattr(value, "__len__") or is_gap(value))
