import copy
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira import ConceptHierarchy, PeiraError
from peira.concepts.score import SCORES
from tests.concepts import naive
from tests.concepts.tables import DECLARED, designs

RNG = np.random.default_rng(0)
TABLES = {
    "mixed": designs(90),
    "gaps": designs(90, seed=1, gaps=0.25),
    "nominal with ties": pd.DataFrame(RNG.choice(list("abc"), (120, 3))),
    "little in common": pd.DataFrame(RNG.choice(list("abcdefghijklmno"), (60, 3))),
    "sorted": pd.DataFrame({"x": np.arange(250.0) ** 1.5}),
    "many levels": pd.DataFrame({"a": np.arange(160) % 80, "b": np.arange(160) % 4}).astype(str),
}


def twin_of(tree):
    twin = naive.Twin(tree.taxonomy_)
    for example in tree.taxonomy_.learned.tolist():
        twin.learn(example)
    return twin


@pytest.mark.parametrize("criterion", SCORES)
@pytest.mark.parametrize("table", TABLES)
def test_the_kernel_builds_the_same_tree_as_the_formulas(table, criterion):
    tree = ConceptHierarchy(criterion=criterion).fit(TABLES[table])
    twin = twin_of(tree)
    assert naive.shape_of(tree.concept()) == twin.root.shape()
    assert {name: n for name, n in tree.operator_counts_.items() if n} == twin.applied
    top = twin.utility([child.examples for child in twin.root.children])
    assert tree.category_utility() == pytest.approx(top)
    for size in (1, 5, 20):
        whole = twin.knowledge_utility(twin.root, size) / tree.taxonomy_.properties
        assert tree.knowledge_utility(size) == pytest.approx(whole)


def test_all_five_operators_are_applied():
    counts = ConceptHierarchy().fit(designs(300)).operator_counts_
    assert list(counts) == ["expand", "new", "host", "merge", "split"]
    assert min(counts.values()) > 0


def test_knowledge_utility_down_to_the_leaves_does_not_depend_on_the_tree():
    frame = TABLES["nominal with ties"]
    at_root = np.mean([(frame[name].value_counts(normalize=True) ** 2).sum() for name in frame])
    for order in (frame, frame[::-1]):
        assert ConceptHierarchy().fit(order).knowledge_utility(1) == pytest.approx(1 - at_root)


@pytest.mark.parametrize("table", ["mixed", "gaps"])
def test_prediction_is_the_average_over_all_concepts(table):
    tree = ConceptHierarchy().fit(TABLES[table][:50])
    asked = designs(4, seed=5, gaps=0.3).drop(columns="kind")
    cells = tree._cells(asked)
    expected = [naive.predict(tree.taxonomy_, row, 0) for row in cells]
    assert tree.distribution(asked, "kind").probabilities == pytest.approx(
        np.array(expected), abs=2e-3
    )


@pytest.mark.parametrize("min_size", [1, 2, 5])
def test_a_rehearsal_foresees_what_learning_does(min_size):
    frame, compared = designs(70, seed=2, gaps=0.1), 0
    taxonomy = ConceptHierarchy(DECLARED).fit(frame[:1]).taxonomy_
    for row in frame[1:].to_dict("records"):
        cells, before = taxonomy.schema.read_row(row, learning=True), copy.deepcopy(taxonomy)
        (top,), (gain,) = taxonomy.rehearse(cells, min_size)
        assert (taxonomy.tree.nodes == before.tree.nodes).all()
        taxonomy.learn(cells)
        totals = [t.knowledge_utility(min_size) * t.size * t.properties for t in (before, taxonomy)]
        assert top == pytest.approx(taxonomy.category_utility())
        assert gain == pytest.approx(totals[1] - totals[0], abs=1e-9)
        compared += gain != 0
    assert compared > 50


def check_sums(taxonomy):
    """Each concept's statistics are those of the examples under it, so its children's sum to it."""
    tree, outline, twin = taxonomy.tree, taxonomy.outline, naive.Twin(taxonomy)
    for concept, node in enumerate(tree.nodes[taxonomy.order]):
        members, children = outline.members(concept), outline.children(concept)
        assert node["count"] == len(members) > 0
        assert node["quality"] == pytest.approx(len(members) * twin.guesses(members))
        if not children:
            assert len({tuple(twin.cells(each)) for each in members}) == 1
            continue
        assert len(children) > 1 and outline.sizes[children].sum() == len(members)
        row, numbers = node["row"], tree.measures[members].astype(float)
        slots = (tree.codes[members] + tree.offsets[:-1])[tree.codes[members] >= 0]
        assert (tree.counts[row] == np.bincount(slots, minlength=tree.offsets[-1])).all()
        assert (tree.measured[row] == (~np.isnan(numbers)).sum(axis=0)).all()
        assert (tree.sums[row] == np.nansum(numbers, axis=0)).all()
        assert (tree.sum_squares[row] == np.nansum(numbers**2, axis=0)).all()


POOL = designs(25, gaps=0.2).to_dict("records")
ACTIONS = st.tuples(st.sampled_from(["learn", "learn", "forget", "correct"]), st.integers(0, 24))


@given(st.lists(ACTIONS, max_size=25), st.booleans())
def test_children_sum_to_their_parent_after_any_mix_of_changes(actions, declared):
    tree, held = ConceptHierarchy(DECLARED if declared else None).fit(POOL[:1]), {0}
    for action, at in actions:
        if action == "learn":
            first = tree.taxonomy_.seen
            held |= set(range(first, tree.partial_fit(POOL[at : at + 4]).taxonomy_.seen))
        elif action == "forget":
            gone = sorted(held)[at % 3 :: 3]
            tree.forget(gone)
            held -= set(gone)
        else:
            tree.correct()
    assert set(tree.taxonomy_.learned.tolist()) == held
    check_sums(tree.taxonomy_)


@given(st.lists(st.sampled_from(POOL), min_size=1, max_size=40))
def test_fit_equals_partial_fit_row_by_row_on_a_declared_space(rows):
    whole, stepwise = ConceptHierarchy(DECLARED).fit(pd.DataFrame(rows)), ConceptHierarchy(DECLARED)
    for row in rows:
        stepwise.partial_fit(row)
    assert stepwise.text(depth=99) == whole.text(depth=99)
    assert naive.shape_of(stepwise.concept()) == naive.shape_of(whole.concept())
    assert stepwise.operator_counts_ == whole.operator_counts_


def test_forgetting_everything_leaves_a_hierarchy_that_can_learn_again():
    tree = ConceptHierarchy().fit(designs(20)).forget(range(20))
    with pytest.raises(PeiraError, match="holds no examples"):
        tree.complete({"span": 50})
    assert tree.partial_fit(designs(30, seed=1)).n_examples_ == 30
    check_sums(tree.taxonomy_)


def test_kernels_compile_where_no_cache_folder_is_writable(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file stands where each folder would go
    source = "from peira.concepts.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    (tmp_path / "main.py").write_text(source + "print(twice(21), twice.stats.cache_path)")
    blocked = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "main.py")
    )
    command = [sys.executable, tmp_path / "main.py"]
    result = subprocess.run(command, env=os.environ | blocked, capture_output=True, text=True)
    assert result.stdout.split() == ["42", "None"], result.stderr
