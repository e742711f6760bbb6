"""python -m benchmarks.reich [--quick]"""

import argparse
from functools import partial

import numpy as np

from benchmarks.concepts.datasets import load
from benchmarks.reich.domains import DOMAINS
from benchmarks.reich.experiments import MEASURES, against_classes, artificial, bridges
from benchmarks.summary import markdown, mean_interval
from peira.concepts.selection import STRATEGIES


def comparison(trial, seeds):
    """Random order's measures, and each strategy's paired difference from them."""

    def cells(results, sign):
        for digits, column in zip((3, 1, 1, 1), results.T, strict=True):
            mean, margin = mean_interval(column)
            text = f"{mean:{sign}.{digits}f} ± {margin:.{digits}f}"
            yield f"**{text}**" if sign and abs(mean) > margin else text

    def results(strategy):
        return np.array([trial(strategy, seed) for seed in range(seeds)], dtype=float)

    base = results("random")
    rows = [[name, *cells(results(name) - base, "+")] for name in STRATEGIES]
    return markdown(["Order", *MEASURES], [["random", *cells(base, "")], *rows])


def main():
    parser = argparse.ArgumentParser(description="Reich's experiments on example selection.")
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    seeds, repeats = (3, 2) if parser.parse_args().quick else (100, 10)
    rows = []
    for name, domain in DOMAINS.items():
        print(f"## {name}\n\n{comparison(partial(artificial, domain), seeds)}\n", flush=True)
        true, found, corrected, share = np.transpose(
            [against_classes(domain, s) for s in range(seeds)]
        )
        changes = (
            "{:+.3f} ± {:.3f}".format(*mean_interval(x)) for x in (found - true, corrected - found)
        )
        rows.append(
            [
                name,
                f"{true.mean():.3f}",
                *changes,
                f"{np.mean(found > true + 1e-9):.0%}",
                f"{share.mean():.0%}",
            ]
        )
    header = [
        "",
        "True classes' CU",
        "Tree less that",
        "Gain from correction",
        "Trees above the classes",
        "Merges and splits",
    ]
    print(f"## Random order\n\n{markdown(header, rows)}\n")
    trial = partial(bridges, load("bridges-v1").frame)
    print(f"## Pittsburgh bridges\n\n{comparison(trial, repeats)}")


main()
