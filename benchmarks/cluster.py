"""How busy a Dask cluster stays while the default model chooses its runs.

python -m benchmarks.cluster [--quick]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import peira
from benchmarks.dask_cluster import Cluster
from benchmarks.summary import markdown
from peira.simulators.workers import dask_client

# It notes its own start and end, so that only time inside the solver counts as busy.
_SOLVER = """\
echo "start = $(date +%s.%N)"; sleep "$1"; shift
echo "$@" | awk '{ print "y =", sin(3*$1) + $2*$3 + ($4-0.5)^2 + 0.5*$5*$6 + 0.2*$7 - 0.1*$8 }'
echo "end = $(date +%s.%N)"
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    slots, runs, seconds = (8, 40, 1) if parser.parse_args().quick else (64, 1000, 5)
    with tempfile.TemporaryDirectory() as name, Cluster(Path(name), 4, slots // 4) as cluster:
        folder = Path(name)
        (folder / "solver.sh").write_text(_SOLVER)
        factors = {f"x{i}": peira.Range(0, 1) for i in range(8)}
        study = peira.Study(factors, {"y": peira.Number(max=1.2)}, path=folder / "study.db")
        arguments = ["sh", "solver.sh", str(seconds), *(f"{{{{ {x} }}}}" for x in factors)]
        with dask_client(cluster.address) as client:
            client.wait_for_workers(4)
            began = time.time()
            status = study.run(
                peira.Command(arguments, folder=folder), budget=runs, executor=client
            )
        logs = [log.read_text().split() for log in folder.glob("study.runs/*/stdout.log")]
    starts, ends = np.array([(float(words[2]), float(words[-1])) for words in logs]).T
    assert status.done == len(starts) == runs

    def busy(since: float, until: float) -> str:
        inside = np.clip(ends, since, until) - np.clip(starts, since, until)
        return f"{inside.sum() / (slots * (until - since)):.1%}"

    print(f"{runs} runs of {seconds} s on {slots} slots, in {ends.max() - began:.1f} s\n")
    rows = [
        ("From the call of `run` to the end of the last run", busy(began, ends.max())),
        ("From the end of the first run to the start of the last", busy(ends.min(), starts.max())),
    ]
    print(markdown(["Window", "Slots busy"], rows))


if __name__ == "__main__":
    main()
