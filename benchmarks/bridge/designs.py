"""BRIDGER on unseen specifications: whether it passes, how soon, and at what cost.

python -m benchmarks.bridge.designs [--quick] [--seed N]
"""

import argparse
import json
import math
import time
from dataclasses import asdict, replace

import numpy as np

from benchmarks.bridge.evolution import evolve
from benchmarks.bridge.sites import SEED, analyses_to_pass, random_sites
from benchmarks.summary import OUT, markdown, mean_interval
from peira.bridge import Designer, Knowledge
from peira.errors import PeiraError

TIMES_THE_ANALYSES = 20
SECOND_OPINION = 3000  # analyses that differential evolution gets, where BRIDGER finds nothing


def best(site, knowledge):
    """The least cost that `design` finds (infinity for none), and the analyses that it takes."""
    designer = Designer(site, knowledge)
    try:
        cost = designer.best()[0].analysis.cost
    except PeiraError:
        cost = math.inf
    return cost, len(designer.analyst.made)


def measure(site, trained, untrained, seed):
    start = time.process_time()
    cost, analyses = best(site, trained)
    seconds = time.process_time() - start
    decks = Designer(site, untrained).scope.decks
    return {
        "site": asdict(site),
        "cost": cost,
        "analyses": analyses,
        "seconds": seconds,
        "trained": analyses_to_pass(site, trained),
        "untrained": analyses_to_pass(site, untrained),
        "each_deck": np.mean([analyses_to_pass(site, untrained, deck) for deck in decks]),
        "evolved": evolve(site, TIMES_THE_ANALYSES * analyses, seed),
    }


def report(rows):
    possible = [row for row in rows if min(row["cost"], row["evolved"]) < math.inf]
    column = {key: np.array([row[key] for row in possible]) for key in rows[0] if key != "site"}
    print(f"Can be met: {len(possible)} of {len(rows)}.")
    print(f"BRIDGER meets {np.isfinite(column['cost']).sum()},", end=" ")
    print(f"differential evolution {np.isfinite(column['evolved']).sum()}.\n")

    resamples = np.random.default_rng(0).integers(len(possible), size=(5000, len(possible)))
    table = []
    for key in ("trained", "untrained", "each_deck"):
        counts, trained = column[key], column["trained"]
        ratios = counts[resamples].mean(axis=1) / trained[resamples].mean(axis=1)
        low, high = np.quantile(ratios, [0.025, 0.975])
        table.append([
            key, "{:.2f} ± {:.2f}".format(*mean_interval(counts)), f"{counts.max():.0f}",
            (counts == 1).sum(), f"{counts.mean() / trained.mean():.1f} ({low:.1f} to {high:.1f})",
        ])  # fmt: skip
    print(markdown(["Start", "Analyses to pass", "Most", "Pass at once", "Over trained"], table))

    both = np.isfinite(column["cost"] + column["evolved"])
    above = 100 * (column["cost"][both] / column["evolved"][both] - 1)
    print("\nCost above differential evolution's: {:.2f} ± {:.2f}%".format(*mean_interval(above)))
    print(
        f"From {above.min():.2f} to {above.max():.2f}%; within 3% on {(above <= 3).sum()}", end=""
    )
    print(f" and cheaper on {(above < 0).sum()} of {both.sum()}.")
    for key in ("analyses", "seconds"):
        print(
            f"{key} for three designs: mean {column[key].mean():.3g}, most {column[key].max():.3g}"
        )


def weak_tie_downs(sites, trained, seed):
    """Many such sites cannot be met, which tests the verdict near the edge of the possible."""
    capacities = np.random.default_rng(seed).uniform(5, 25, len(sites))
    sites = [replace(site, tie_down=each) for site, each in zip(sites, capacities, strict=True)]
    refused = [site for site in sites if best(site, trained)[0] == math.inf]
    missed = sum(evolve(site, SECOND_OPINION, seed) < math.inf for site in refused)
    print(f"\nTie-downs of 5 to 25 MN: BRIDGER refuses {len(refused)} of {len(sites)},", end=" ")
    print(f"of which differential evolution meets {missed}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=SEED)
    options = parser.parse_args()
    sites = random_sites(2 if options.quick else 100, options.seed)
    trained, untrained = Knowledge(), Knowledge(starter=False)
    rows = [measure(site, trained, untrained, seed) for seed, site in enumerate(sites)]
    OUT.mkdir(exist_ok=True)
    (OUT / "bridge-designs.json").write_text(json.dumps(rows))
    report(rows)
    weak_tie_downs(sites[: len(sites) * 2 // 5], trained, options.seed)


if __name__ == "__main__":
    main()
