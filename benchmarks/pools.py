"""The time and memory of `ask`, `tell` and `predict` on a large pool, beside pandas reading it.

python -m benchmarks.pools [--quick]
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import PEIRA, cost_of
from benchmarks.summary import markdown

STUDY = '[responses]\nload = { max = 1 }\n[pool]\nfile = "pool.csv"\n'
LABELLED = 100
BLOCK = 10_000


def write_pool(folder, rows):
    """An id, nine measurements (one with gaps), two counts and four words in each row.

    It is written a block at a time, since a child's peak memory starts from its parent's.
    """
    rng = np.random.default_rng(0)
    names = ["ref", *(f"x{i}" for i in range(9)), "k0", "k1", *(f"c{i}" for i in range(4))]
    with (folder / "pool.csv").open("w") as pool, (folder / "labels.csv").open("w") as labels:
        print(*names, sep=",", file=pool)
        print(*names, "load", sep=",", file=labels)
        for start in range(0, rows, BLOCK):
            numbers = rng.normal(size=(BLOCK, 9)).round(5).tolist()
            counts = rng.integers(50, size=(BLOCK, 2)).tolist()
            words = rng.choice(["cast", "forged", "rolled", "printed", "?"], (BLOCK, 4)).tolist()
            for row, (x, k, c) in enumerate(zip(numbers, counts, words, strict=True), start):
                line = ",".join(map(str, [f"S-{row:07}", *x[:8], x[8] if row % 9 else "", *k, *c]))
                print(line, file=pool)
                if row < LABELLED:
                    print(line, x[0] + x[1] ** 2 + (c[0] == "cast"), sep=",", file=labels)
    (folder / "study.toml").write_text(STUDY)


def measured(command, folder):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    cost = cost_of(command, folder)
    if cost.code:
        sys.exit(cost.said)
    return f"{spent() - before:.1f} s, {cost.megabytes:,.0f} MB"


def main():
    commands = {
        "tell": [*PEIRA, "tell", "study.toml", "labels.csv"],
        "ask": [*PEIRA, "ask", "study.toml", "-n", 10, "-o", "next.xlsx"],
        "predict": [*PEIRA, "predict", "study.toml", "pool.csv", "-o", "predicted.csv"],
        "pandas.read_csv": [sys.executable, "-c", "import pandas; pandas.read_csv('pool.csv')"],
    }
    table = []
    for rows in (10_000,) if "--quick" in sys.argv else (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            write_pool(Path(name), rows)
            table.append([f"{rows:,}", *(measured(each, Path(name)) for each in commands.values())])
    print(markdown(["Rows", *commands], table))


if __name__ == "__main__":
    main()
