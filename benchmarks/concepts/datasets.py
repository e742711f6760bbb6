"""The public data sets, read from the folder that PEIRA_DATA names, and made-up tables."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

DESIGN = ("T-OR-D", "MATERIAL", "SPAN", "REL-L", "TYPE")
NAMES = (
    "bridges-v1", "bridges-v2", "soybean-small", "soybean-large", "house-votes-84", "zoo",
    "mushroom", "car", "heart-cleveland", "wine", "grid-stability", "adult", "concrete",
)  # fmt: skip

_DROPPED = {
    "bridges-v1": "IDENTIF",
    "bridges-v2": "IDENTIF",
    "zoo": "animal",
    "grid-stability": "stab",
}
_CAR_ORDERS = {
    "buying": ["low", "med", "high", "vhigh"],
    "maint": ["low", "med", "high", "vhigh"],
    "doors": ["2", "3", "4", "5more"],
    "persons": ["2", "4", "more"],
    "lug_boot": ["small", "med", "big"],
    "safety": ["low", "med", "high"],
}


@dataclass(frozen=True)
class Task:
    """A table, and the columns to predict from the others."""

    name: str
    frame: pd.DataFrame
    targets: tuple[str, ...]


def load(name: str) -> Task:
    """One public data set, with each column of the type that its documentation gives."""
    nominal = {"bridges-v1": {"LOCATION": str}, "wine": {"class": str}}.get(name)
    if name in ("bridges-v2", "soybean-small", "soybean-large", "car"):
        nominal = str
    path = Path(os.environ["PEIRA_DATA"]) / f"{name}.csv"
    frame = pd.read_csv(path, dtype=nominal, na_values="?", keep_default_na=False)
    frame = frame.drop(columns=_DROPPED.get(name, []))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), str))
    if name == "car":
        frame = frame.astype({k: pd.CategoricalDtype(v, True) for k, v in _CAR_ORDERS.items()})
    return Task(name, frame, DESIGN if name.startswith("bridges") else (frame.columns[-1],))


def bundled() -> list[Task]:
    """scikit-learn's own small sets, which had no part in choosing peira's defaults."""
    from sklearn import datasets

    tasks = []
    for name in ("iris", "breast_cancer", "digits", "diabetes"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        frame = frame if name == "diabetes" else frame.astype({"target": str})
        tasks.append(Task(name, frame, ("target",)))
    return tasks


def is_numeric(series: pd.Series) -> bool:
    return series.dtype.kind in "iuf"


def clustered(rows: int, nominal: int, numeric: int, seed: int = 0) -> pd.DataFrame:
    """Rows from 8 classes. A nominal cell is random 30% of the time; numbers have unit noise."""
    rng = np.random.default_rng(seed)
    group = rng.integers(8, size=rows)
    columns = {}
    for index in range(nominal):
        typical = rng.integers(5, size=8)[group]
        codes = np.where(rng.random(rows) < 0.3, rng.integers(5, size=rows), typical)
        columns[f"n{index}"] = pd.Series(list("abcde")).take(codes).array
    for index in range(numeric):
        columns[f"x{index}"] = rng.normal(0, 3, size=8)[group] + rng.normal(size=rows)
    return pd.DataFrame(columns)
