"""Launching a solver and reading its responses. This runs in the runner, so it imports little."""

import json
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from peira import limits
from peira.errors import PeiraError
from peira.simulators.protocol import Failure, LostRunError
from peira.simulators.runner import STDERR, STDOUT

RESULTS = "results.json"

_FROM_OUTSIDE = {"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"}
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|nan|inf(?:inity)?)"
_COMPLAINT = re.compile(r"error|fatal|fail|abort|exception|cannot|can't|not found", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """Where a response is found, when it is not in results.json or a `name = value` line."""

    file: str | None = None
    pattern: str | None = None


@dataclass(frozen=True)
class Wanted:
    """One response to look for."""

    name: str
    numeric: bool
    unit: str | None = None
    source: Source = Source()


def load() -> Callable[..., Any]:
    """What a runner calls for each run of a command."""
    return solve


def solve(command: Sequence[str], folder: Path, wanted: Sequence[Wanted]) -> Any:
    """Run the command in its folder, and return the responses found there or a failure."""
    try:
        code = subprocess.call(command, cwd=folder)
    except OSError as error:
        return PeiraError(f"The command {command[0]!r} cannot be started: {error.strerror}.")
    if code != 0:
        return exit_failure(code, complaint(folder))
    try:
        return read_responses(folder, wanted)
    except PeiraError as error:
        return Failure(str(error))


def exit_failure(code: int, detail: str = "") -> Failure:
    """The failure that an exit status stands for. A kill from outside is a lost run instead."""
    name = next((each.name for each in signal.Signals if each == -code), None)
    if name in _FROM_OUTSIDE:
        raise LostRunError(f"killed by {name}")
    cause = f"crashed with {name}" if name else f"exit code {code}"
    return Failure(f"{cause}: {detail}" if detail else cause)


def complaint(folder: Path) -> str:
    """The line of the solver's output that most likely says what went wrong."""
    errors, output = (
        [line.strip() for line in _decode(tail(folder / name, 8192)).splitlines() if line.strip()]
        for name in (STDERR, STDOUT)
    )
    complaints = [line for line in output + errors if _COMPLAINT.search(line)]
    return (complaints or errors or output or [""])[-1][:300]


def tail(path: Path, size: int) -> bytes:
    """The last bytes of a file; none when it is not there."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read(size)


def read_responses(folder: Path, wanted: Sequence[Wanted]) -> dict[str, Any]:
    """Each response that the folder holds. Where one is printed twice, the last counts."""

    @cache
    def text(name: str) -> str:
        path = folder / name
        if not path.is_file():
            return ""
        if path.stat().st_size > limits.SOLVER_OUTPUT_BYTES:
            raise PeiraError(f"{name} is over {limits.SOLVER_OUTPUT_BYTES >> 20} MiB")
        return _decode(path.read_bytes())

    found = {}
    for each in wanted:
        file, pattern = each.source.file, each.source.pattern
        usual = [STDOUT, STDERR] if pattern else [RESULTS, STDOUT, STDERR]
        for name in [file] if file else usual:
            if name.lower().endswith(".json") and not pattern:
                value = _from_json(text(name), name, each.name)
            else:
                value = _from_text(text(name), each, whole=bool(file))
            if value is not None:
                found[each.name] = value
                break
    return found


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def _from_json(text: str, file: str, name: str) -> Any:
    try:
        values = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise PeiraError(f"{file} is not valid JSON: {error}") from None
    if not isinstance(values, Mapping):
        raise PeiraError(f'{file} must hold an object, such as {{"{name}": 1.5}}')
    keys = [name] if name in values else [k for k in values if k.casefold() == name.casefold()]
    if not keys:
        return None
    # A null is the solver's word that there is no value, so the logs are not searched for one.
    return "" if values[keys[0]] is None else values[keys[0]]


def _from_text(text: str, wanted: Wanted, *, whole: bool) -> str | None:
    line = rf"(?m)^[ \t]*+{re.escape(wanted.name)}[ \t]*+=(.*)"
    own = wanted.source.pattern
    value = None
    for pattern in [f"(?m){own}"] if own else [line, f"(?i){line}"]:
        for match in re.finditer(pattern, text):
            value = match[1 if match.re.groups else 0]
        if value is not None:
            break
    if value is None and whole and not own and len(text.split()) == 1:
        value = text  # a file that holds the value and nothing else
    if value is None:
        return None
    return (
        _leading_number(value.strip(), wanted.unit) if wanted.numeric else value.strip(" \t\n\"'")
    )


def _leading_number(text: str, unit: str | None) -> str:
    """The number that begins the text. One such as `1,5` or `1.5k` is left whole, to be refused."""
    ending = rf"(?:{re.escape(unit or '')})?(?:[,;]?(?:\s|$))(?![ \t]*\d)"
    match = re.match(rf"((?>{_NUMBER})){ending}", text, re.IGNORECASE)
    return match[1].lower().replace("d", "e") if match else text  # Fortran writes 1.0D+03
