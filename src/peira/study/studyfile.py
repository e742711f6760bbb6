"""Reading a study file. Every mistake is named with its key and the remedy."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from peira import limits
from peira.errors import PeiraError, suggest
from peira.space import Factor, Label, Levels, Number, Range, Response
from peira.study.settings import Settings
from peira.tables.text import decode

_EXPECTED = {
    "int": "a whole number",
    "float": "a number, without quotes",
    "bool": "true or false, without quotes",
    "string": "text in quotes",
    "list": 'a list in brackets, such as ["a", "b"]',
    "dict": "a table, such as { key = value }",
}


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class _Study(_Table):
    budget: int | None = None
    target_error: float | None = None
    seed: int = 0
    model: str = "auto"
    strategy: Any = "auto"
    constraints: list[str] = []
    factors: dict[str, Any] = {}
    responses: dict[str, Any] = {}
    simulator: dict[str, Any] | None = None
    pool: dict[str, Any] | None = None


class _Range(_Table):
    low: float
    high: float
    log: bool = False
    step: float | None = None
    unit: str | None = None


class _Levels(_Table):
    levels: list[Any]
    ordered: bool = False
    unit: str | None = None


class _Response(_Table):
    kind: Literal["number", "class"] | None = None
    min: float | None = None
    max: float | None = None
    unit: str | None = None
    passing: list[Any] | None = None
    file: str | None = None
    pattern: str | None = None


class _Simulator(_Table):
    command: list[Any] | None = None
    function: str | None = None
    templates: list[str] = []
    files: list[str] = []
    timeout: float | None = None
    retries: int = 0


class _Pool(_Table):
    file: str
    ignore: list[str] = []


_T = TypeVar("_T", bound=_Table)


def read_study_file(path: Path) -> Settings:
    """The settings in a study file."""
    if not path.is_file():
        beside = [each.name for each in path.parent.glob("*.toml")]
        advice = suggest(path.name, beside) if beside else "Start one with `peira init FOLDER`."
        raise PeiraError(f"There is no study file {path}. {advice}")
    with naming(str(path)):
        limits.within(path.stat().st_size, limits.STUDY_FILE_BYTES, "bytes in a study file")
        try:
            return settings_from(tomllib.loads(decode(path.read_bytes())), path.absolute())
        except tomllib.TOMLDecodeError as error:
            raise PeiraError(
                f"this is not valid TOML: {error}. Text needs straight quotes, a number a decimal "
                "point, a truth true or false in lower case, and a backslash 'single quotes'."
            ) from None
        except PeiraError:
            raise
        except (RecursionError, ValueError):
            raise PeiraError("a value is too long or too deeply nested to read.") from None


def settings_from(document: Mapping[str, Any], file: Path | None) -> Settings:
    """The settings in a parsed study file."""
    _check_placement(document)
    study = _parse(_Study, document, "")
    if not isinstance(study.strategy, str | dict):
        raise PeiraError('strategy must be a name in quotes, or { name = "...", option = ... }.')
    entries = {n: _parse(_Response, t, f"responses.{n}") for n, t in study.responses.items()}
    pool = None if study.pool is None else _parse(_Pool, study.pool, "pool")
    return Settings(
        factors={name: _factor(name, table) for name, table in study.factors.items()},
        responses={name: _response(name, entry) for name, entry in entries.items()},
        constraints=study.constraints,
        seed=study.seed,
        model=study.model,
        strategy=study.strategy,
        budget=study.budget,
        target_error=study.target_error,
        pool=file.parent / pool.file if pool and file else None,
        pool_ignore=pool.ignore if pool else (),
        simulator={} if study.simulator is None else _simulator(study.simulator, entries),
        file=file,
    )


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place in front of any mistake found within."""
    try:
        yield
    except PeiraError as error:
        raise PeiraError(f"{place}: {error}") from None


def _parse(kind: type[_T], table: object, place: str) -> _T:
    if not isinstance(table, Mapping):
        example = "{ low = 0, high = 1 } or { levels = [...] }" if "factors" in place else "{}"
        raise PeiraError(f"{place} must be a table, such as {example}.")
    try:
        return kind.model_validate(table)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    name = str(error["loc"][0])
    key = f"{place}.{name}".lstrip(".")
    if error["type"] == "extra_forbidden":
        synonym = {"min": "low", "max": "high", "low": "min", "high": "max", "values": "levels"}
        raise PeiraError(
            f"{key} is not a known key. {suggest(synonym.get(name, name), kind.model_fields)}"
        )
    if error["type"] == "missing":
        raise PeiraError(f"{key} is missing. Add it.")
    expected = _EXPECTED.get(error["type"].split("_")[0], error["msg"].split("should be ")[-1])
    raise PeiraError(f"{key} is {error['input']!r:.80}. Make it {expected}.")


def _check_placement(document: Mapping[str, Any]) -> None:
    """In TOML, a line added at the end of the file lands in whichever table came last."""
    for heading in ("factors", "responses", "simulator", "pool"):
        table = document.get(heading)
        for key, value in table.items() if isinstance(table, dict) else ():
            if key in _Study.model_fields and not isinstance(value, dict):
                raise PeiraError(f"{key} stands under [{heading}]. Move it to the top of the file.")


def _factor(name: str, table: object) -> Factor:
    place = f"factors.{name}"
    if isinstance(table, Mapping) and table.keys() & {"levels", "ordered", "values"}:
        levels = _parse(_Levels, table, place)
        with naming(place):
            return Levels(**dict(levels))
    bounds = _parse(_Range, table, place)
    with naming(place):
        return Range(**dict(bounds))


def _response(name: str, entry: _Response) -> Response:
    with naming(f"responses.{name}"):
        if entry.pattern is not None:
            try:
                re.compile(f"(?m){entry.pattern}")
            except (re.error, OverflowError) as error:
                raise PeiraError(f"pattern is not a regular expression: {error}.") from None
        if entry.file is not None and (PurePath(entry.file).anchor or ".." in entry.file):
            raise PeiraError("file must lie in the run's own folder. Give a relative path.")
        is_class = entry.kind == "class" or (entry.kind is None and entry.passing is not None)
        for key in ("min", "max", "unit") if is_class else ("passing",):
            if getattr(entry, key) is not None:
                raise PeiraError(
                    f"{key} does not suit a {'class' if is_class else 'number'}. A number takes "
                    'min, max and unit; kind = "class" takes passing.'
                )
        if is_class:
            return Label(entry.passing)
        return Number(min=entry.min, max=entry.max, unit=entry.unit)


def _simulator(table: Mapping[str, Any], responses: Mapping[str, _Response]) -> dict[str, Any]:
    if isinstance(table.get("command"), str):
        raise PeiraError(
            'simulator.command must be a list of arguments, such as ["ngspice", "-b", "a.cir"]. '
            "No shell is used."
        )
    entry = _parse(_Simulator, table, "simulator")
    if (entry.command is None) == (entry.function is None):
        raise PeiraError("simulator needs either command or function. Give exactly one.")
    sources = {
        name: {"file": each.file, "pattern": each.pattern}
        for name, each in responses.items()
        if each.file or each.pattern
    }
    common = {"files": entry.files, "timeout": entry.timeout, "retries": entry.retries}
    if entry.command is not None:
        command = [str(argument) for argument in entry.command]
        return {"command": command, "templates": entry.templates, "sources": sources, **common}
    if entry.templates or sources:
        key = "simulator.templates" if entry.templates else f"responses.{next(iter(sources))}"
        raise PeiraError(f"{key}: templates, file and pattern need a command. Take it out.")
    return {"function": entry.function, **common}
