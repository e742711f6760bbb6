"""`peira bridge`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from cyclopts import App, Parameter

from peira.cli.console import progress, say, show
from peira.cli.options import Count
from peira.errors import PeiraError
from peira.explain.wording import counted
from peira.files import keep_apart

if TYPE_CHECKING:
    from peira.bridge.basis import Basis
    from peira.bridge.proposal import Proposal

app = App(name="bridge", help="Design cable-stayed bridges.")

_Outputs = Annotated[
    Sequence[Path],
    Parameter(
        name=["--output", "-o"],
        help="Also save to this file: a page (.html), .json, .csv or .xlsx. May be repeated.",
        show_default=False,
    ),
]
_Json = Annotated[bool, Parameter(help="Print a JSON list, with an entry for each design.")]
_Basis = Annotated[Path | None, Parameter(help="A TOML file of your own loads, limits and rates.")]
_Knowledge = Annotated[
    Path | None,
    Parameter(
        help="Your knowledge file; by default $PEIRA_BRIDGE_KNOWLEDGE, or ~/.peira/bridges.db."
    ),
]
_Starter = Annotated[
    bool, Parameter(negative="--no-starter", help="Draw on the starter set as well.")
]


@app.command(sort_key=0)
def design(
    *,
    span: float,
    lanes: float,  # as an int, 4.5 would be rounded without a word
    wind: float = 30,
    footway: float = 3,
    deck_height: float = 30,
    tie_down: float = 30,
    given: Annotated[Sequence[str], Parameter(show_default=False)] = (),
    n: Count = 3,
    json: _Json = False,
    output: _Outputs = (),
    basis: _Basis = None,
    knowledge: _Knowledge = None,
    starter: _Starter = True,
) -> None:
    """Design bridges for a site, and rank those that pass by cost.

    Parameters
    ----------
    span
        The main span, 100 to 600 m.
    lanes
        Traffic lanes, 2 to 8.
    wind
        Mean wind speed at the deck, 20 to 45 m/s.
    footway
        Width of all footways together, 0 to 6 m.
    deck_height
        Height of the deck above the pylons' bases, 10 to 60 m.
    tie_down
        Capacity of the tie-downs at each end, 1 to 200 MN.
    given
        Fix or bound a design property, as in deck=steel or deck_depth=2..3. May be repeated.
    n
        How many designs to give.
    """
    from peira.bridge import writing
    from peira.bridge.designer import Designer
    from peira.bridge.knowledge import Knowledge
    from peira.bridge.reading import read_given
    from peira.bridge.specification import Specification

    site = Specification(span, cast(int, lanes), footway, deck_height, wind, tie_down)
    for path in output:
        writing.require_format(path)
    known = Knowledge.open(knowledge, starter=starter)
    proposals = Designer(site, known, given=read_given(given), basis=_basis(basis)).best(n)
    _present(proposals, json, output)
    if len(proposals) < n:
        say(f"Found only {counted(len(proposals), 'passing design')} of different kinds.")


@app.command(sort_key=1)
def check(
    file: Path, /, *, json: _Json = False, output: _Outputs = (), basis: _Basis = None
) -> int:
    """Analyse the designs in a file. The exit status is 1 if any fails.

    Parameters
    ----------
    file
        A design in TOML or JSON, or what `design` wrote.
    """
    from peira.bridge.proposal import Proposal
    from peira.bridge.reading import analyse_file
    from peira.bridge.writing import headline

    for path in output:
        keep_apart(file, path)
    proposals = [Proposal(each) for each in analyse_file(file, _basis(basis) if basis else None)]
    _present(proposals, json, output)
    failing = [(i, each) for i, each in enumerate(proposals, start=1) if not each.analysis.passes]
    for number, proposal in failing:
        say(f"Design {number}, {headline(proposal)}")
    return 1 if failing else 0


@app.command(sort_key=2)
def accept(
    file: Path, /, *, pick: int = 1, basis: _Basis = None, knowledge: _Knowledge = None
) -> None:
    """Check a design again, and add it to your knowledge file.

    Parameters
    ----------
    file
        A design in TOML or JSON, or what `design` wrote.
    pick
        Which of the file's designs, counting from 1.
    """
    from peira.bridge import training
    from peira.bridge.knowledge import Knowledge
    from peira.bridge.reading import analyse_file

    analyses = analyse_file(file, _basis(basis) if basis else None)
    if not 1 <= pick <= len(analyses):
        raise PeiraError(
            f"{file} holds {counted(len(analyses), 'design')}, so --pick {pick} is none of them."
        )
    known = Knowledge.open(knowledge, starter=False, create=True)
    new = training.accept(analyses[pick - 1], known)
    chosen = f"Design {pick} of {len(analyses)} ({analyses[pick - 1].design.family})"
    state = "was added to" if new else "is already in"
    say(
        f"{chosen} {state} {known.own.path}, which holds {counted(len(known.examples), 'example')}."
    )


@app.command(sort_key=3)
def train(
    *,
    n: Count = 20,
    strategy: str = "space-filling",
    seed: int = 0,
    basis: _Basis = None,
    knowledge: _Knowledge = None,
    starter: _Starter = True,
) -> int:
    """Choose sites, design for them, and add the results to your knowledge file.

    Parameters
    ----------
    n
        How many sites.
    strategy
        How to choose them: space-filling, random, most-distant, univariate, steepest or
        knowledge-utility.
    seed
        Fixes the random choices.
    """
    from peira.bridge import training
    from peira.bridge.knowledge import Knowledge

    known, done = Knowledge.open(knowledge, starter=starter, create=True), []
    lessons = training.train(known, n, strategy, seed, _basis(basis))
    with suppress(KeyboardInterrupt), progress(n, "Sites") as advance:
        for _, examples in lessons:
            done.append(examples)
            advance()
    added = f"{counted(sum(done), 'example')} from {counted(len(done), 'site')}"
    say(f"{'Added' if len(done) == n else 'Stopped, having added'} {added} to {known.own.path}.")
    return 0 if len(done) == n else 130


def _basis(path: Path | None) -> "Basis":
    from peira.bridge.basis import CUSTOMARY
    from peira.bridge.reading import read_basis_file

    return CUSTOMARY if path is None else read_basis_file(path)


def _present(proposals: Sequence["Proposal"], json: bool, outputs: Sequence[Path]) -> None:
    from peira.bridge import writing

    for path in outputs:
        writing.save(proposals, path)
    if json:
        show(writing.as_json(proposals))
    elif sys.stdout.isatty():
        show(writing.as_text(proposals))
    else:
        from peira.tables.writing import write_table

        write_table(writing.as_columns(proposals))
    for path in outputs:
        say(f"Wrote {path}.")
