import io

import pandas as pd
import pytest

from peira import ConceptHierarchy
from tests.concepts.tables import designs

FRAME = designs(80).round(3)
ORDINAL = ("--ordinal", "size=s,m,l,xl")


@pytest.fixture(autouse=True)
def tree(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("designs.csv", index=False)
    return cli("concepts", "fit", "designs.csv", *ORDINAL)


def table(result):
    assert result.code == 0, result.err
    return pd.read_csv(io.StringIO(result.out))


def test_fit_saves_the_tree_that_python_would_grow(cli, tree):
    assert tree.out.strip() == ConceptHierarchy().fit(FRAME).text()
    assert cli("concepts", "show", "designs.tree").out == tree.out
    assert len(cli("concepts", "show", "designs.tree", "--depth", 0).out.splitlines()) == 1


def test_a_word_in_another_spelling_is_the_same_level(cli, tree, tmp_path):
    text = (tmp_path / "designs.csv").read_text()
    (tmp_path / "typed.csv").write_text(text.replace("beam", "Beam.", 2).replace("arch", "ARCH", 1))
    assert cli("concepts", "fit", "typed.csv", *ORDINAL).out == tree.out
    (tmp_path / "typed.csv").write_text(text + "Total,,,4000,300\n")
    assert "row 82 looks like a row of totals" in cli("concepts", "fit", "typed.csv").err


def test_update_adds_examples(cli):
    designs(20, seed=1).rename(columns=str.upper).to_csv("more.csv", index=False)
    result = cli("concepts", "fit", "more.csv", "--update", "designs.tree", "--correct")
    assert result.out.startswith("#0 (100 examples)")
    assert ConceptHierarchy.load("designs.tree").n_features_in_ == 5


def test_show_writes_a_page(cli, tmp_path):
    assert cli("concepts", "show", "designs.tree", "-o", "tree.html").code == 0
    assert "<details" in (tmp_path / "tree.html").read_text(encoding="utf-8")


def test_complete_fills_gaps_and_keeps_the_users_columns(cli, tmp_path):
    (tmp_path / "asked.csv").write_text("Job;Span;Kind\n007;19,5;\nb;?;truss\n")
    filled = table(cli("concepts", "complete", "designs.tree", "asked.csv"))
    assert list(filled) == ["Job", "Span", "Kind", "steel", "size", "depth"]
    assert filled["Job"].tolist() == ["007", "b"] and filled["Kind"].tolist() == ["beam", "truss"]
    assert filled["Span"].tolist() == [19.5, pytest.approx(80, abs=4)]


def test_synthesize_takes_values_ranges_and_choices(cli):
    given = ["--given", "span=40..", "--given", "kind=beam,arch", "--given", "steel=true"]
    found = table(cli("concepts", "synthesize", "designs.tree", *given, "-n", 4))
    assert len(found) == 4 and (found["span"] >= 40).all() and set(found["kind"]) == {"arch"}
    assert FRAME["span"][found["examples"] - 1].tolist() == found["span"].tolist()


def test_order_writes_every_row_once(cli):
    options = ["--strategy", "most-distant", "--specification", "SPAN", "--cost", "depth"]
    ordered = table(cli("concepts", "order", "designs.csv", *options, *ORDINAL))
    assert sorted(ordered["span"]) == sorted(FRAME["span"]) != ordered["span"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit designs.csv -o designs.csv", "would destroy it"),
        ("fit designs.csv --nominal spam", "Did you mean 'span'"),
        ("fit designs.csv --ordinal size", "takes NAME="),
        ("show designs.csv", "not a saved concept hierarchy"),
        ("complete designs.tree none.csv", "There is no file none.csv"),
        ("synthesize designs.tree --given span=1,5", "one number or several"),
        ("order designs.csv --cost kind", "holds numbers"),
    ],
)
def test_mistakes_get_one_message(cli, arguments, message):
    result = cli("concepts", *arguments.split())
    assert (result.code, result.out) == (1, "") and message in result.err
