import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import peira
from peira.bridge import Designer, Knowledge, Specification, accept, analyse, train
from peira.bridge.casebook import Casebook
from peira.bridge.knowledge import STARTER
from peira.bridge.precedents import Example, scale_to
from peira.bridge.simulator import REFERENCE_DESIGN as DESIGN
from peira.bridge.simulator import REFERENCE_SITE as SITE
from peira.bridge.training import STRATEGIES
from peira.errors import PeiraError
from peira.study.store import Store

EXAMPLE = Example(SITE, DESIGN, 0.97)


def test_the_starter_set_passes_under_the_present_analysis():
    examples = Knowledge().examples
    assert len(examples) > 500
    for example in examples[::7]:
        governing = analyse(example.site, example.design).governing
        assert governing.passes
        assert governing.utilisation == pytest.approx(example.utilisation, abs=1e-3)


def test_an_accepted_design_is_the_next_precedent(tmp_path):
    assert accept(analyse(SITE, DESIGN), Knowledge(tmp_path / "own.db"))
    assert not accept(analyse(SITE, DESIGN), Knowledge(tmp_path / "own.db"))
    designer = Designer(SITE, Knowledge(tmp_path / "own.db"), given={"deck": "composite"})
    leading = designer.best(1)[0].precedents[0]
    assert (leading.source, leading.number, leading.example.design) == ("own", 1, DESIGN)
    alone = Designer(
        SITE, Knowledge(tmp_path / "own.db", starter=False), given={"deck": "composite"}
    )
    assert alone.first().analysis.design == DESIGN


def test_a_failing_design_is_not_learned(tmp_path):
    with pytest.raises(PeiraError, match="fails: flutter"):
        accept(analyse(replace(SITE, wind=45), DESIGN), Knowledge(tmp_path / "own.db"))
    assert not list(tmp_path.iterdir())


def test_one_precedent_is_scaled_in_proportion():
    values = scale_to(replace(SITE, span=500), DESIGN.family, [EXAMPLE]).values
    expected = {"side_span": 0.4, "stays": 15, "deck_depth": 3.125, "leg_depth": 6 * 1.25**0.5}
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_several_precedents_give_their_trend():
    examples = [
        Example(replace(SITE, lanes=lanes), replace(DESIGN, side_span=0.36 * 1.03**lanes), 0.9)
        for lanes in (2, 3, 4)
    ]
    values = scale_to(replace(SITE, lanes=5), DESIGN.family, examples).values
    assert values["side_span"] == pytest.approx(0.36 * 1.03**5, rel=0.005)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_trains_on_new_sites(strategy):
    knowledge = Knowledge(starter=False)
    small = [Specification(span, 2) for span in (110, 120, 130)]
    knowledge.own.add(replace(EXAMPLE, site=site, aim="reserve") for site in small)
    ((site, added),) = train(knowledge, 1, strategy)
    assert site not in small and added == len(knowledge.examples) - 3 >= 2
    assert all(analyse(each.site, each.design).passes for each in knowledge.examples[3:])


def test_writers_at_once_lose_nothing(tmp_path):
    books = [Casebook(tmp_path / "own.db") for _ in range(4)]

    def add(writer):
        for i in range(5):
            books[writer].add([replace(EXAMPLE, site=replace(SITE, span=300 + 10 * writer + i))])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(4)))
    book = Casebook(tmp_path / "own.db")
    assert len({each.site.span for each in book.examples}) == len(book.hierarchy().cells) == 20


def test_training_that_is_killed_keeps_its_sites_and_goes_on(tmp_path):
    path = tmp_path / "own.db"
    script = "import sys; from peira.cli import main; main(sys.argv[1:])"
    command = [sys.executable, "-c", script, "bridge", "train", "-n", "500", "--no-starter"]
    with subprocess.Popen([*command, "--knowledge", path], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (seen := Casebook(path).examples):
            time.sleep(0.05)
        process.kill()
    knowledge = Knowledge(path, starter=False)
    assert seen and knowledge.examples[: len(seen)] == seen
    sites = {each.site for each in knowledge.examples}
    ((site, added),) = train(knowledge, 1)
    assert added and site not in sites
    assert len(Casebook(path).hierarchy().cells) == len(knowledge.examples)


def test_a_damaged_hierarchy_is_grown_again_from_the_examples(tmp_path):
    Casebook(tmp_path / "own.db").add([EXAMPLE])
    Store(tmp_path / "own.db").put_blob("bridge hierarchy", b"damaged")
    assert Casebook(tmp_path / "own.db").recall(SITE, "composite", "cost") == [0]


def test_files_that_are_not_knowledge_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database " * 20)
    study = peira.Study({"x": peira.Range(0, 1)}, {"y": peira.Number()}, path=tmp_path / "study.db")
    study.ask(1)
    Store(tmp_path / "newer.db").put_note("bridge examples", {"version": 2})
    for name, words in [
        ("notes.txt", "notes.txt"),
        ("study.db", "a study's"),
        ("newer.db", "newer"),
    ]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(PeiraError, match=words):
            Knowledge(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(PeiraError, match="inside peira"):
        Knowledge(STARTER)
