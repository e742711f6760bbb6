"""All that a user says about a study, whether in a study file or in Python."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from peira import limits
from peira.errors import PeiraError, suggest
from peira.models.catalogue import MODEL_NAMES
from peira.space import Factor, Label, Response
from peira.strategies.catalogue import STRATEGY_NAMES


@dataclass(frozen=True)
class Settings:
    """A study's description, checked but not yet acted on."""

    factors: Mapping[str, Factor]
    responses: Mapping[str, Response]
    constraints: Sequence[str] = ()
    seed: int = 0
    model: object = "auto"
    strategy: object = "auto"
    budget: int | None = None
    target_error: float | None = None
    pool: Any = None  # a data frame, or the path of a table
    pool_ignore: Sequence[str] = ()  # columns that are handed back but are not factors
    simulator: Mapping[str, Any] = field(default_factory=dict)  # the study file's table
    file: Path | None = None  # the study file

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise PeiraError("seed must be a whole number, 0 or more.")
        check_goal(self.budget, self.target_error)
        strategy = self.strategy
        for key, name, known in (
            ("model", self.model, MODEL_NAMES),
            (
                "strategy",
                strategy.get("name", "") if isinstance(strategy, Mapping) else strategy,
                STRATEGY_NAMES,
            ),
        ):
            if isinstance(name, str) and name not in known:
                raise PeiraError(f"There is no {key} {name!r}. {suggest(name, known)}")

    def definition(self) -> dict[str, Any]:
        """What the stored runs depend on, in the study file's own words."""
        definition: dict[str, Any] = {
            "factors": {name: _table(factor) for name, factor in self.factors.items()},
            "responses": {name: _table(response) for name, response in self.responses.items()},
            "constraints": list(self.constraints),
            "seed": int(self.seed),
            "pool": self.pool is not None,
        }
        if self.file is not None:  # in Python these may be any object, and are free to change
            simulator = {k: v for k, v in self.simulator.items() if v}
            definition |= {"model": self.model, "strategy": self.strategy, "simulator": simulator}
        return definition


def check_goal(budget: int | None, target_error: float | None) -> None:
    """Refuse a budget or a target that makes no sense."""
    if budget is not None:
        if not isinstance(budget, Integral) or budget < 1:
            raise PeiraError(f"budget is {budget!r}. It must be a whole number of runs, 1 or more.")
        limits.within(budget, limits.RUNS, "runs in the budget")
    if target_error is not None and not (math.isfinite(target_error) and 0 < target_error < 1):
        raise PeiraError(
            f"target_error is {target_error:g}. It is a share between 0 and 1: 0.02 means 2%."
        )


def _table(part: Factor | Response) -> dict[str, Any]:
    table = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in asdict(part).items()
        if value is not None and value is not False
    }
    return {"kind": "class", **table} if isinstance(part, Label) else table
