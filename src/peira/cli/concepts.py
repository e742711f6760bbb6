"""`peira concepts`: learn a concept hierarchy from a table, and use it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

from peira.cli.console import say, show
from peira.cli.options import Count, OptionalCount, Output
from peira.errors import PeiraError
from peira.files import keep_apart, replace_file

if TYPE_CHECKING:
    from peira.concepts.table_files import Kinds

app = App(name="concepts", help="Learn and use a concept hierarchy.")

Names = Annotated[tuple[str, ...], Parameter(show_default=False)]
ScoreName = Literal["category-utility", "information"]
Strategy = Literal["most-frequent", "most-distant", "univariate", "steepest", "knowledge-utility"]


@app.command(sort_key=0)
def fit(
    table: Path,
    /,
    *,
    output: Output = None,
    nominal: Names = (),
    ordinal: Names = (),
    ignore: Names = (),
    score: ScoreName = "category-utility",
    correct: bool = False,
    update: Path | None = None,
) -> None:
    """Learn a hierarchy from a table, save it and show its top.

    Parameters
    ----------
    table
        A CSV or XLSX file with one example in each row.
    output
        Where to save it. By default, the table's name ending in .tree.
    nominal
        A column whose numbers are codes. Repeat it for more.
    ordinal
        A column with ordered levels, as NAME=low,medium,high.
    ignore
        A column to carry along without learning from it.
    score
        What a partition is judged by.
    correct
        Afterwards, learn again the examples that contradict their concepts.
    update
        A saved hierarchy to add these examples to. It is saved in place without -o.
    """
    from peira.concepts import storage, table_files
    from peira.concepts.descriptions import concept_of, contradicting
    from peira.concepts.score import Score

    path = output or update or table.with_suffix(".tree")
    keep_apart(table, path)
    kinds = _kinds(nominal, ordinal, ignore)
    if update and kinds:
        raise PeiraError("A saved hierarchy keeps its columns' kinds. Give them only at first.")
    if update:
        taxonomy = table_files.extended(storage.load(update), table)
    else:
        taxonomy = table_files.learned(table, kinds, Score(score))
    if correct:
        taxonomy.relearn(contradicting(taxonomy.outline))
    storage.save(taxonomy.outline, path)
    show(concept_of(taxonomy.outline).text())
    say(f"Saved {path}. Top-level score: {taxonomy.category_utility():.3f}.")


@app.command(name="show", sort_key=1)
def show_tree(tree: Path, /, *, depth: int = 2, concept: int = 0, output: Output = None) -> None:
    """Show the concepts, with their sizes and characteristic values.

    Parameters
    ----------
    tree
        A saved hierarchy.
    depth
        How many levels to print.
    concept
        The number of the concept to start from.
    output
        Write a collapsible HTML page instead.
    """
    from peira.concepts import storage
    from peira.concepts.descriptions import concept_of

    top = concept_of(storage.load(tree), concept)
    if output is None:
        show(top.text(depth))
        return
    from peira.report.tree import tree_page

    keep_apart(tree, output)
    replace_file(output, tree_page(top, tree.stem).encode())
    say(f"Wrote {output}.")


@app.command(sort_key=2)
def complete(tree: Path, table: Path, /, *, column: Names = (), output: Output = None) -> None:
    """Fill in a table's empty cells and absent columns.

    Parameters
    ----------
    tree
        A saved hierarchy.
    table
        A CSV or XLSX file with some of the hierarchy's columns.
    column
        Fill in only this column. Repeat it for more.
    output
        A CSV or XLSX file to write instead of standard output.
    """
    from peira.concepts import storage, table_files
    from peira.tables.writing import write_table

    keep_apart(tree, output)
    write_table(table_files.filled(storage.load(tree), table, column or None), output)


@app.command(sort_key=3)
def synthesize(
    tree: Path,
    /,
    *,
    given: Names = (),
    n: Count = 3,
    method: Literal["case", "prototype", "mixture"] = "case",
    seed: int = 0,
    output: Output = None,
) -> None:
    """Propose designs that keep a partial specification.

    Parameters
    ----------
    tree
        A saved hierarchy.
    given
        NAME=VALUE, NAME=LOW..HIGH or NAME=A,B,C. Repeat it for more.
    n
        How many designs.
    method
        Stored examples, typical values, or new crosses of examples.
    seed
        For mixtures.
    output
        A CSV or XLSX file to write instead of standard output.
    """
    import numpy as np

    from peira.concepts import storage, synthesis, table_files
    from peira.concepts.requirements import parsed
    from peira.tables.writing import write_table

    keep_apart(tree, output)
    outline = storage.load(tree)
    specification = parsed(outline.schema, given)
    found = synthesis.synthesize(
        outline, specification, n, method, np.random.default_rng(abs(seed))
    )
    write_table(table_files.with_origins(found), output)
    if len(found) < n:
        say(f"The examples give only {len(found)} distinct designs.")


@app.command(sort_key=4)
def order(
    table: Path,
    /,
    *,
    strategy: Strategy = "steepest",
    specification: Names = (),
    n: OptionalCount = None,
    cost: str | None = None,
    score: ScoreName = "category-utility",
    nominal: Names = (),
    ordinal: Names = (),
    ignore: Names = (),
    seed: int = 0,
    output: Output = None,
) -> None:
    """Put a table's rows in the order in which one of Reich's strategies would learn them.

    Parameters
    ----------
    table
        A CSV or XLSX file with one example in each row.
    strategy
        How the next row is chosen.
    specification
        A column that is known before a row is chosen. By default, all.
    n
        Stop after this many rows.
    cost
        The column with each row's cost.
    score
        What a partition is judged by.
    nominal
        A column whose numbers are codes. Repeat it for more.
    ordinal
        A column with ordered levels, as NAME=low,medium,high.
    ignore
        A column to carry along without learning from it.
    seed
        Picks the first row and breaks ties.
    output
        A CSV or XLSX file to write instead of standard output.
    """
    from peira.concepts import table_files
    from peira.tables.writing import write_table

    if n is not None:
        keep_apart(table, output)
    options: dict[str, Any] = {"n": n, "score": score, "random_state": abs(seed)}
    kinds = _kinds(nominal, ordinal, ignore)
    write_table(table_files.ordered(table, kinds, strategy, specification, cost, options), output)


def _kinds(nominal: Names, ordinal: Names, ignore: Names) -> "Kinds":
    from peira.space import Levels

    kinds: Kinds = {**dict.fromkeys(nominal, "nominal"), **dict.fromkeys(ignore, "ignore")}
    for name, equals, levels in (text.partition("=") for text in ordinal):
        if not equals:
            raise PeiraError(f"--ordinal takes NAME=low,medium,high, not {name!r}.")
        kinds[name.strip()] = Levels([level.strip() for level in levels.split(",")], ordered=True)
    return kinds
