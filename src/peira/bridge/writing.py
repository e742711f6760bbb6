"""Designs as JSON, as rows of a table, and as text."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

from peira.bridge.design import DIMENSIONS
from peira.bridge.proposal import Proposal
from peira.errors import PeiraError
from peira.explain.wording import number
from peira.files import replace_file

FORMAT_VERSION = 1
# What a record holds besides the site, the design and the basis. Reading passes over these.
RESULT_KEYS = (
    "version", "passes", "cost", "utilisation", "checks", "quantities", "costs", "frequency",
    "precedents", "trace",
)  # fmt: skip
_SUFFIXES = (".html", ".json", ".csv", ".tsv", ".xlsx")


def record(proposal: Proposal) -> dict[str, Any]:
    """One design in plain values."""
    analysis = proposal.analysis
    return {
        "version": FORMAT_VERSION,
        "passes": analysis.passes,
        "cost": round(analysis.cost),
        "specification": asdict(analysis.site),
        "design": asdict(analysis.design),
        **analysis.basis.overrides,
        "utilisation": analysis.utilisation,
        "checks": {
            name: {"value": c.value, "min" if c.at_least else "max": c.limit, "unit": c.unit}
            for name, c in analysis.checks.items()
        },
        "quantities": {name: round(q, 1) for name, q in analysis.quantities._asdict().items()},
        "costs": {part: round(cost) for part, cost in analysis.costs.items()},
        "frequency": analysis.frequency,
        "precedents": [
            {
                "source": each.source,
                "number": each.number,
                "specification": asdict(each.example.site),
                "design": asdict(each.example.design),
            }
            for each in proposal.precedents
        ],
        "trace": list(proposal.trace),
    }


def as_json(proposals: Sequence[Proposal]) -> str:
    """A JSON list with a record for each design."""
    return json.dumps([record(each) for each in proposals], indent=2)


def as_columns(proposals: Sequence[Proposal]) -> dict[str, list[Any]]:
    """A table with a row for each design."""
    rows = []
    for proposal in proposals:
        whole = record(proposal)
        row = {"passes": whole["passes"], "cost": whole["cost"]}
        row |= whole["specification"] | whole["design"] | whole["quantities"]
        for group in (*proposal.analysis.basis.overrides, "utilisation"):
            row |= {f"{group}.{name}": value for name, value in whole[group].items()}
        row["precedents"] = " | ".join(map(str, proposal.precedents))
        rows.append(row | {"trace": " | ".join(proposal.trace)})
    names = dict.fromkeys(name for row in rows for name in row)
    ordered = sorted(names, key=lambda name: name in ("precedents", "trace"))
    return {name: [row.get(name) for row in rows] for name in ordered}


def as_text(proposals: Sequence[Proposal]) -> str:
    """The designs for reading in a terminal."""
    lines, site = [], None
    for rank, proposal in enumerate(proposals, start=1):
        if proposal.analysis.site != site:
            site = proposal.analysis.site
            lines += [str(site), ""]
        lines += [f"{rank}. {headline(proposal)}", *(f"   {s}" for s in _details(proposal)), ""]
    return "\n".join(lines).rstrip()


def headline(proposal: Proposal) -> str:
    """The family, the cost and the verdict."""
    analysis = proposal.analysis
    verdict = "passes" if analysis.passes else f"FAILS: {'; '.join(map(str, analysis.failures))}"
    return f"{analysis.design.family}: €{analysis.cost / 1e6:.2f}M, {verdict}"


def require_format(path: Path) -> None:
    """Refuse a path that designs cannot be saved to, before any work is spent on them."""
    if path.suffix.casefold() not in _SUFFIXES:
        raise PeiraError(f"Cannot write {path}. End its name in one of {', '.join(_SUFFIXES)}.")


def save(proposals: Sequence[Proposal], path: Path | str) -> None:
    """Write the designs in the format that the file's suffix names."""
    path = Path(path)
    require_format(path)
    if path.suffix.casefold() == ".html":
        from peira.bridge.page import page

        replace_file(path, page(proposals).encode())
    elif path.suffix.casefold() == ".json":
        replace_file(path, f"{as_json(proposals)}\n".encode())
    else:
        from peira.tables.writing import write_table

        write_table(as_columns(proposals), path)


def _details(proposal: Proposal) -> list[str]:
    analysis = proposal.analysis
    properties = [
        f"{label:<26}{number(getattr(analysis.design, name))} {unit}"
        for name, (label, unit, _) in DIMENSIONS.items()
    ]
    amounts = [f"{name:<26}{q:,.0f}" for name, q in analysis.quantities._asdict().items() if q]
    checks = [f"{check.shown_utilisation}  {check}" for check in analysis.checks.values()]
    left = [*properties, "", *amounts]
    lines = [f"{a:<42}{b}".rstrip() for a, b in zip_longest(left, checks, fillvalue="")]
    if analysis.basis.overrides:
        lines.append(f"judged with {analysis.basis}")
    return [*lines, *(f"from {each}" for each in proposal.precedents), *proposal.trace]
