import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from peira import ConceptHierarchy, PeiraError
from peira.concepts import storage
from tests.concepts.tables import DECLARED, designs

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "hierarchy-v1.tree"


@pytest.mark.parametrize("properties", [None, DECLARED])
def test_a_loaded_hierarchy_answers_and_learns_as_the_saved_one(properties, tmp_path):
    tree = ConceptHierarchy(properties).fit(designs(150, gaps=0.1)).forget([3, 4]).correct()
    tree.save(tmp_path / "a.tree")
    loaded, asked = ConceptHierarchy.load(tmp_path / "a.tree"), designs(40, seed=1, gaps=0.4)
    for _ in range(2):
        pd.testing.assert_frame_equal(loaded.complete(asked), tree.complete(asked))
        assert loaded.text(99) == tree.text(99)
        assert loaded.operator_counts_ == tree.operator_counts_
        for each in (tree, loaded):
            each.partial_fit(designs(200, seed=2))


def test_version_1_still_opens():
    tree = ConceptHierarchy.load(VERSION_1)
    assert (tree.n_examples_, [child.size for child in tree.concept().children]) == (29, [11, 9, 9])
    assert tree.complete({"span": 80, "size": "xl"})["kind"] == "truss"
    assert tree.synthesize({"name": "D7"})[0]["span"] == 26.6
    assert tree.partial_fit(designs(5)).n_examples_ == 34


def test_a_forgotten_example_is_not_in_the_file():
    frame = designs(30).assign(name=[f"person {i}." for i in range(30)])
    data = storage.dumps(ConceptHierarchy().fit(frame).forget([7]).taxonomy_.outline)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert b"person 8." in contents and frame["span"][8].tobytes() in contents
    assert b"person 7." not in contents and frame["span"][7].tobytes() not in contents


def rewritten(change):
    arrays = dict(np.load(VERSION_1))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    buffer = io.BytesIO()
    np.savez(buffer, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return buffer.getvalue()


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(PeiraError, match="newer peira, in format 2"):
        storage.loads(rewritten(lambda header, arrays: header.update(version=2)))


DAMAGE = {
    "empty": lambda data: b"",
    "a table": lambda data: b"a,b\n1,2\n",
    "cut short": lambda data: data[: len(data) // 2],
    "a changed byte": lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
    "no tree": lambda _: rewritten(lambda h, a: a.pop("parents")),
    "a loop": lambda _: rewritten(lambda h, a: a["parents"].put(1, 2)),
    "an unknown leaf": lambda _: rewritten(lambda h, a: a["leaves"].put(0, 999)),
    "an unknown level": lambda _: rewritten(lambda h, a: a["cells"].put(0, 99)),
    "a lost property": lambda _: rewritten(lambda h, a: h["properties"].pop()),
    "python objects": lambda _: rewritten(lambda h, a: a.update(cells=a["cells"].astype(object))),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_refused(damage, tmp_path):
    (tmp_path / "bad.tree").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(PeiraError, match=r"bad\.tree is damaged, or is not a saved"):
        ConceptHierarchy.load(tmp_path / "bad.tree")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PeiraError, match=r"Cannot read .*none\.tree"):
        ConceptHierarchy.load(tmp_path / "none.tree")
