import subprocess
import sys

import pandas as pd
import pytest

from peira import ConceptHierarchy, PeiraError
from peira.concepts.synthesis import METHODS
from tests.concepts.tables import designs

FRAME = designs(300).assign(name=[f"D{i}" for i in range(300)])
TREE = ConceptHierarchy(random_state=0).fit(FRAME)
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_designs_keep_values_ranges_and_sets_and_name_their_origin(method):
    wanted = {"steel": True, "span": (45, 55), "size": {"m", "l"}}
    found = TREE.synthesize(wanted, n=5, method=method)
    assert len(pd.DataFrame(found).drop(columns="name").drop_duplicates()) == 5
    for design in found:
        assert design["steel"] is True and 45 <= design["span"] <= 55
        assert design["size"] in ("m", "l") and design["kind"] == "arch"
        assert design.examples and set(design.examples) <= set(
            TREE.concept(design.concept).examples
        )
        assert design.adapted == ()


@every_method
def test_a_specification_that_no_example_meets_adapts_the_nearest(method):
    (design,) = TREE.synthesize({"span": (150, None), "size": ("l", "xl")}, method=method)
    assert (design["span"], design["kind"], design.adapted) == (150, "truss", ("span",))


def test_cases_are_stored_examples():
    for design in TREE.synthesize({"kind": "beam"}, n=4):
        assert design == FRAME.iloc[design.examples[0]].to_dict()
    assert TREE.synthesize({"name": "D17"})[0].examples == (17,)


def test_the_first_prototype_is_typical():
    (design,) = TREE.synthesize({"kind": "truss"}, method="prototype")
    assert design["span"] == pytest.approx(80, abs=2) and len(design.examples) > 30
    assert design["name"] is None


def test_mixtures_are_new_and_coherent():
    found = pd.DataFrame(TREE.synthesize(n=60, method="mixture"))
    assert found["span"].isin(FRAME["span"]).mean() < 0.1
    usual = found["kind"].map({"beam": 20, "arch": 50, "truss": 80})
    assert (found["span"] - usual).abs().max() < 20
    seen = set(zip(FRAME["kind"], FRAME["size"], strict=True))
    assert set(zip(found["kind"], found["size"], strict=True)) <= seen


@every_method
def test_gaps_are_filled_and_few_examples_give_few_designs(method):
    tree = ConceptHierarchy().fit({"a": ["x", "x", "y"], "b": ["p", None, "q"]})
    found = tree.synthesize({"a": "x"}, n=9, method=method)
    assert found[0] == {"a": "x", "b": "p"} and len(found) <= 2


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"spam": 3}, "Did you mean 'span'"),
        ({"kind": "trus"}, "Did you mean 'truss'"),
        ({"span": (9, 1)}, "Swap them"),
        ({"span": (1, 2, 3)}, "give a set"),
        ({"span": "long"}, "not a number"),
        ({"kind": set()}, "is empty"),
    ],
)
def test_a_wrong_specification_is_named(wanted, message):
    with pytest.raises(PeiraError, match=message):
        TREE.synthesize(wanted)


def test_synthesis_from_a_file_needs_neither_numba_nor_scikit_learn(tmp_path):
    TREE.save(tmp_path / "designs.tree")
    script = (
        "import sys; from peira.cli import main; main(['concepts', 'synthesize', sys.argv[1]]);"
        "print(sorted({'numba', 'sklearn'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, tmp_path / "designs.tree"]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert (len(lines), lines[-1]) == (5, "[]")
