"""Learning curves: what each way of choosing training sites gains over random ones.

python -m benchmarks.bridge.learning [--quick] [--seeds N] [--resume]
"""

import argparse
import json

import numpy as np
from matplotlib.figure import Figure

from benchmarks.bridge.sites import SEED, analyses_to_pass, random_sites
from benchmarks.summary import FIGURES, OUT, markdown, mean_interval
from peira.bridge import Knowledge, train
from peira.bridge.training import STRATEGIES
from peira.report import palette


def curve(strategy, seed, stages, tests):
    """After each stage's count of training sites, the analyses to pass at each test site."""
    knowledge, counts = Knowledge(starter=False), []
    for trained, _ in enumerate(train(knowledge, stages[-1], strategy, seed), start=1):
        if trained in stages:
            counts.append([analyses_to_pass(site, knowledge) for site in tests])
    return counts


def report(means, stages):
    def cell(values, sign=""):
        return "{:{sign}.2f} ± {:.2f}".format(*mean_interval(values), sign=sign)

    rows = []
    for strategy, runs in means.items():
        saved = (means["random"] - runs).mean(axis=1)
        rows.append(
            [strategy, *map(cell, runs.T), "" if strategy == "random" else cell(saved, "+")]
        )
    print(markdown(["Strategy", *(f"{n} sites" for n in stages), "Saved over random"], rows))


def draw(means, stages, untrained, path):
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.axhline(untrained, color=palette.MUTED, linestyle=":", label="untrained")
    for index, (strategy, runs) in enumerate(means.items()):
        middles, errors = zip(*map(mean_interval, runs.T), strict=True)
        aside = np.array(stages) * 1.025 ** (index - len(means) / 2)  # so that the bars do not hide
        colour = palette.of_class(index)
        axes.errorbar(
            aside, middles, errors, marker="o", markersize=4, color=colour, label=strategy
        )
    axes.set_xscale("log", base=2)
    axes.set_xticks(stages, map(str, stages))
    axes.set(xlabel="Training sites", ylabel="Analyses to a first passing design", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--resume", action="store_true", help="keep the seeds already measured")
    options = parser.parse_args()
    quick = options.quick
    stages, seeds, tests = ([1], 2, 3) if quick else ([4, 8, 16], options.seeds, 100)
    sites = random_sites(tests, SEED)
    OUT.mkdir(exist_ok=True)
    raw = OUT / f"bridge-learning{'-quick' * quick}.json"
    counts = json.loads(raw.read_text()) if options.resume else {s: [] for s in STRATEGIES}
    for seed in range(len(counts["random"]), seeds):
        for strategy, runs in counts.items():
            runs.append(curve(strategy, seed, stages, sites))
        raw.write_text(json.dumps(counts))
    means = {strategy: np.mean(runs, axis=2) for strategy, runs in counts.items()}
    untrained = np.mean([analyses_to_pass(site, Knowledge(starter=False)) for site in sites])
    report(means, stages)
    print(f"\nUntrained: {untrained:.2f}")
    draw(means, stages, untrained, (OUT if quick else FIGURES) / "bridge-learning.png")


if __name__ == "__main__":
    main()
