"""Made-up tables for the tests."""

import numpy as np
import pandas as pd

from peira import Levels, Range

SIZES = ["s", "m", "l", "xl"]
DECLARED = {
    "kind": Levels(["beam", "arch", "truss"]),
    "steel": Levels([False, True]),
    "size": Levels(SIZES, ordered=True),
    "span": Range(0, 100),
    "depth": Range(0.01, 100, log=True),
}


def designs(rows, seed=0, gaps=0.0):
    """Three kinds of design, each with its own span and depth."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=rows)
    frame = pd.DataFrame(
        {
            "kind": np.array(["beam", "arch", "truss"])[kind],
            "steel": np.where(rng.random(rows) < 0.9, kind > 0, kind == 0),
            "size": pd.Categorical.from_codes(kind + rng.integers(2, size=rows), SIZES, True),
            "span": 20 + 30 * kind + rng.normal(0, 5, rows),
            "depth": np.exp(np.array([0.0, 2.0, 1.0])[kind] + rng.normal(0, 0.2, rows)),
        }
    )
    return frame.astype({"steel": object}).mask(rng.random(frame.shape) < gaps) if gaps else frame
