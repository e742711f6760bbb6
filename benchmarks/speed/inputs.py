"""A folder with a study, a pool, sheets and a table, at a given size."""

import inspect
import json
import math
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import peira


class Size(NamedTuple):
    factors: int
    runs: int
    rows: int  # of a table to predict, learn from or choose among


def simulate(inputs: dict) -> dict:
    a, b, c, d = (inputs[f"x{i}"] for i in range(4))
    stress = math.exp(a - b) * (1 + c * d) + 0.3 * math.sin(5 * c) + 0.2 * (inputs["grade"] == "B")
    return {"stress": stress, "mass": 1 + a * b + c}


def designs(size: Size, n: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    columns = {f"x{i}": rng.random(n).round(5) for i in range(size.factors - 1)}
    return pd.DataFrame(columns | {"grade": rng.choice(list("ABC"), n)})


def examples(rows: int) -> pd.DataFrame:
    """Five numbers and five labels, around eight centres."""
    rng = np.random.default_rng(0)
    centre = rng.integers(8, size=rows)
    numbers = {f"n{i}": (rng.normal(size=8)[centre] + rng.normal(0, 0.4, rows)) for i in range(5)}
    labels = {
        f"c{i}": np.array(list("abcdef"))[(centre * (i + 1) + (rng.random(rows) < 0.2)) % 6]
        for i in range(5)
    }
    return pd.DataFrame(numbers | labels).round(3)


def lay_out(folder: Path, size: Size) -> None:
    """Most runs are imported, and the last ones are chosen, as in a study under way."""
    folder.mkdir()
    factors = "".join(f"x{i} = {{ low = 0, high = 1 }}\n" for i in range(size.factors - 1))
    (folder / "model.py").write_text("import math\n" + inspect.getsource(simulate))
    (folder / "study.toml").write_text(
        f'[factors]\n{factors}grade = {{ levels = ["A", "B", "C"] }}\n'
        "[responses]\nstress = { max = 1.4 }\nmass = {}\n"
        '[simulator]\nfunction = "model.py:simulate"\n'
    )
    earlier = designs(size, size.runs - 60, 1)
    results = pd.DataFrame(map(simulate, earlier.to_dict("records")))
    with peira.Study.load(folder) as study:
        study.tell_table(earlier.join(results))
        for _ in range(6):
            for run in study.ask(10):
                study.tell(run.id, simulate(run.inputs))
        batch = study.ask(8)
        study.assess()
    rows = [{"run": run.id, **run.inputs, **simulate(run.inputs)} for run in batch]
    pd.DataFrame(rows).to_csv(folder / "results.csv", index=False)
    pd.DataFrame(rows).to_excel(folder / "results.xlsx", index=False)
    designs(size, size.rows, 2).to_csv(folder / "designs.csv", index=False)
    (folder / "pool.toml").write_text(
        '[responses]\nstress = { max = 1.4 }\n[pool]\nfile = "designs.csv"\n'
    )
    with peira.Study.load(folder / "pool.toml") as pool:
        for run in pool.ask(40):
            pool.tell(run.id, simulate(run.inputs))
    table = examples(size.rows)
    table.to_csv(folder / "examples.csv", index=False)
    table.drop(columns=["c0", "n0"]).to_csv(folder / "gaps.csv", index=False)
    peira.ConceptHierarchy().fit(table).save(folder / "examples.tree")


if __name__ == "__main__":
    lay_out(Path(sys.argv[1]), Size(*json.loads(sys.argv[2])))
