"""The results as Markdown tables. Each takes {case name: one result per seed}."""

import numpy as np

from benchmarks.summary import markdown, mean_interval


def coverage_row(name, studies):
    looks = np.array([look for study in studies for look in study["looks"]], dtype=float)
    _, low, _, high, truth = looks[~np.isnan(looks[:, 2])].T
    if not len(truth):
        return [name, f"0 of {len(looks)}", *"–" * 5]
    return [
        name,
        f"{len(truth)} of {len(looks)}",
        f"{np.mean((low <= truth) & (truth <= high)):.0%}",
        f"{np.mean(truth > high):.0%}",
        f"{np.median(high / (truth + 0.005)):.1f}×",
        f"{sum(study['alarm'] for study in studies)} of {len(studies)}",
        " + ".join(
            f"{sum(study[kind] for study in studies) / sum(s['runs'] for s in studies):.1%}"
            for kind in ("audits", "checks")
        ),
    ]


def coverage(results):
    header = ["Study", "Looks with figures", "Holds the truth", "Truth above it", "Upper end"]
    header += ["False alarms", "Audits + checks"]
    every = [study for studies in results.values() for study in studies]
    rows = [coverage_row(name, studies) for name, studies in {**results, "**All**": every}.items()]
    shares = [
        np.mean(held)
        for study in every
        if (held := [low <= t <= high for _, low, _, high, t in study["looks"] if high is not None])
    ]
    mean, half = mean_interval(shares)
    return f"{markdown(header, rows)}\n\nBy study, it holds the truth {mean:.1%} ± {half:.1%}."


def stops(results):
    tries = [
        {"name": name, **each}
        for name, studies in results.items()
        for study in studies
        for each in study
    ]
    rows = []
    for target in [*sorted({each["target"] for each in tries}, reverse=True), None]:
        aimed = [each for each in tries if target in (None, each["target"])]
        made = [each for each in aimed if each["runs"]]
        early = [each["name"] for each in made if each["truth"] > each["target"]]
        counted = [each for each in made if each["needed"] and each["runs"] > each["from"]]
        ratios = [each["needed"] / (each["runs"] - each["from"]) for each in counted]
        rows.append(
            [
                f"{target:.0%}" if target else "**All**",
                f"{len(made)} of {len(aimed)}",
                f"{len(early)} ({len(early) / max(len(made), 1):.0%})",
                f"{np.median([each['runs'] for each in made]):.0f}" if made else "–",
                " / ".join(f"{r:.1f}" for r in np.quantile(ratios, [0.1, 0.5, 0.9]))
                if ratios
                else "–",
                ", ".join(sorted(set(early))) if target else "",
            ]
        )
    header = ["Target", "Stopped", "Premature", "Median runs", "Runs foretold / needed", "Where"]
    return markdown(header, rows)


def drift(results):
    def typical(studies, key):
        seen = [study[key] for study in studies if study[key] is not None]
        return f"{np.median(seen):.0f} ({len(seen)} of {len(studies)})" if seen else "never"

    rows = [
        [
            name,
            f"{np.median([study['upset'] for study in studies]):.0%}",
            typical(studies, "noticed"),
            typical(studies, "back"),
            f"{max(study['truth'] for study in studies):.1%}",
        ]
        for name, studies in results.items()
    ]
    header = ["System", "Error after the move", "Runs to notice", "Runs to be back on target"]
    return markdown([*header, "Worst error then"], rows)
