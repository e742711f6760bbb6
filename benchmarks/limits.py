"""Past a limit, is the refusal quick under a cap on memory? Below it, how do the costs grow?

python -m benchmarks.limits [--quick]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.measure import PEIRA, Cost, cost_of
from benchmarks.summary import markdown
from peira import limits

CAP = 2**30
_X = "x = { low = 0, high = 1 }\n"


def _study(folder: Path, factors: str = _X, top: str = "", solver: str = "") -> None:
    command = json.dumps([sys.executable, "-Sc", solver])
    (folder / "study.toml").write_text(
        f"{top}\n[factors]\n{factors}[responses]\ny = {{ max = 0.5 }}\n"
        + (f"[simulator]\ncommand = {command}\n" if solver else "")
    )


def _told(folder: Path, names: list[str], rows: np.ndarray) -> None:
    header = ",".join([*names, "y"])
    table = np.column_stack([rows, rows[:, 0] % 1 * rows[:, -1] % 1 + 0.2])
    np.savetxt(folder / "runs.csv", table, "%.6g", ",", header=header, comments="")


def factors(folder: Path, n: int) -> list[str]:
    names = [f"x{i}" for i in range(n)]
    _study(folder, "".join(_X.replace("x", name) for name in names))
    _told(folder, names, np.random.default_rng(0).random((200, n)))
    return ["tell study.toml runs.csv", "ask study.toml"]


def levels(folder: Path, n: int) -> list[str]:
    _study(folder, f"{_X}part = {{ levels = {list(range(n))} }}\n")
    rng = np.random.default_rng(0)
    _told(folder, ["part", "x"], np.column_stack([rng.integers(n, size=200), rng.random(200)]))
    return ["tell study.toml runs.csv", "ask study.toml"]


def runs(folder: Path, n: int) -> list[str]:
    names = [f"x{i}" for i in range(8)]
    _study(folder, "".join(_X.replace("x", name) for name in names))
    if n > limits.RUNS:
        return [f"run study.toml --budget {n}"]
    _told(folder, names, np.random.default_rng(0).random((n, 8)))
    return ["tell study.toml runs.csv", "ask study.toml"]


def table_megabytes(folder: Path, n: int) -> list[str]:
    _study(folder)
    _told(folder, ["x"], np.random.default_rng(0).random((30, 1)))
    row = b"0.123456,a design that is to be predicted\n"
    with (folder / "table.csv").open("wb") as file:
        file.write(b"x,name\n" + row * (min(n, 100) * 2**20 // len(row)))
        file.truncate(n * 2**20 if n > 100 else None)  # the rest is a hole, and takes no disk
    return ["tell study.toml runs.csv", "predict study.toml table.csv"]


def constraint_characters(folder: Path, n: int) -> list[str]:
    text = " and ".join(["x * x < 0.81"] * (n // 17))
    _study(folder, top=f"constraints = [{json.dumps(text.ljust(n))}]")
    return ["ask study.toml"]


def output_megabytes(folder: Path, n: int) -> list[str]:
    chatter = f"for _ in range({n}): print(('step 1 residual = 0.5'.ljust(63) + chr(10)) * 2**14)"
    _study(folder, solver=f"{chatter}\nprint('y = 1')")
    return ["run study.toml --budget 1"]


# A usual size, and the limit.
CASES: dict[Callable[[Path, int], list[str]], tuple[int, int]] = {
    factors: (10, limits.FACTORS),
    levels: (100, limits.LEVELS),
    runs: (1_000, limits.RUNS),
    table_megabytes: (5, limits.TABLE_BYTES >> 20),
    constraint_characters: (200, limits.CONSTRAINT_CHARACTERS),
    output_megabytes: (10, limits.SOLVER_OUTPUT_BYTES >> 20),
}


def cost(case: Callable[[Path, int], list[str]], n: int, cap: int | None = None) -> Cost:
    """The case's commands together, up to the first that refuses."""
    costs: list[Cost] = []
    with tempfile.TemporaryDirectory() as scratch:
        for line in case(Path(scratch), n):
            if not (costs and costs[-1].code):
                costs.append(cost_of([*PEIRA, *line.split()], Path(scratch), cap))
    seconds, megabytes = sum(c.seconds for c in costs), max(c.megabytes for c in costs)
    return costs[-1]._replace(seconds=seconds, megabytes=megabytes)


def refusal(case: Callable[[Path, int], list[str]]) -> Cost:
    """What just passing the limit costs, with the memory capped."""
    refused = cost(case, CASES[case][1] + 1, CAP)
    assert refused.code == 1 and "Traceback" not in refused.said, refused.said
    assert "at most" in refused.said or " MiB" in refused.said, refused.said
    return refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the refusals alone")
    quick, rows = parser.parse_args().quick, []
    for case, (usual, _) in CASES.items():
        within = [] if quick else [cost(case, n) for n in (usual, 10 * usual)]
        assert not any(each.code for each in within), within
        cells = [f"{c.seconds:.1f} s, {c.megabytes:.0f} MB" for c in (*within, refusal(case))]
        rows.append([case.__name__.replace("_", " ").capitalize(), f"{usual:,}", *cells])
    sizes = [] if quick else ["At that", "At ten times that"]
    print(markdown(["Input", "Usual size", *sizes, "Refusal past the limit"], rows))


if __name__ == "__main__":
    main()
