"""Programs to be killed. Each prints a number once peira has acknowledged it."""

import io
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

import peira


def acknowledge(number: int) -> None:
    print(f"{number}\n", end="", flush=True)


def run(path: str, budget: str, address: str = "") -> None:
    from peira.simulators.workers import dask_client

    with dask_client(address) if address else nullcontext() as client:
        peira.Study.load(path).run(
            budget=int(budget),
            workers=None if address else 2,
            executor=client,
            on_result=lambda finished: acknowledge(finished.id),
        )


def tell(path: str) -> None:
    """Tell sheet after sheet, beginning with whatever the last victim left pending."""
    from peira.cli import main

    study, sheet = peira.Study.load(path), Path(path).with_name("sheet.csv")
    while True:
        runs = [run for run in study.runs if run.state == "pending"] or study.ask(5)
        rows = [f"{run.id},{run.inputs['x']},{2 * run.inputs['x']}" for run in runs]
        sheet.write_text("\n".join(["run,x,y", *rows]))
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
            assert main(["tell", path, str(sheet)]) == 0, said.getvalue()
        for each in runs:
            acknowledge(each.id)


def save(path: str) -> None:
    """Learn a row and save the hierarchy, over and over."""
    kind = peira.ConceptHierarchy
    tree = kind.load(path) if Path(path).exists() else kind().fit({"x": [0.0], "c": ["a"]})
    for size in count(tree.n_examples_ + 1):
        tree.partial_fit({"x": [size * 0.37 % 1], "c": ["abc"[size % 3]]}).save(path)
        acknowledge(size)


if __name__ == "__main__":
    try:
        {"run": run, "tell": tell, "save": save}[sys.argv[1]](*sys.argv[2:])
    except peira.PeiraError as error:
        sys.exit(str(error))
