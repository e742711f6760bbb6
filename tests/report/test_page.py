"""The report in a real browser."""

import math

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import peira
from peira import Failure, Label, Levels, Number, Range
from peira.models.learner import PerResponse
from peira.models.protocol import NumberForecast
from peira.report.tree import tree_page
from peira.simulators.protocol import Outcome

PHONE = 380
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a file on a phone. It must fit, ask for nothing, and raise no complaint."""
    page, trouble = browser.new_page(viewport={"width": PHONE, "height": 800}), []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: trouble.append(message))

    def go(path):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
        assert page.locator("script, img, iframe").count() == 0
        return page

    yield go
    page.close()
    assert trouble == []


def learned(factors, responses, simulate, runs, **settings):
    study = peira.Study(factors, responses, **settings)
    for _ in range(runs // 10):
        for run in study.ask(10):
            study.tell(run.id, simulate(*run.inputs.values()))
    return study


def headings(page):
    return page.locator("h2").evaluate_all("all => all.map(each => each.id)")


def test_the_answer_comes_first_and_every_part_follows(visit, tmp_path):
    def beam(width, depth, load):
        if load > 80:
            return Failure(f"mesh: element {load:.0f} is inverted")
        return {"stress": 1e3 * load / width / depth**2, "area": width * depth}

    factors = {"width": Range(10, 40, unit="mm"), "depth": Range(10, 40), "load": Range(10, 100)}
    limits = {"stress": Number(max=5, unit="MPa"), "area": Number(max=1000)}
    study = learned(factors, limits, beam, 50, constraints=["width <= 2 * depth"])
    page = visit(study.report(tmp_path / "beam.html"))
    assert headings(page) == [
        *("rules", "maps", "importance", "effects", "learning", "families"),
        *("failures", "runs", "study"),
    ]
    share, error, _ = page.locator(".card").all_inner_texts()
    points = study.space.sample(4000, np.random.default_rng(0))
    results = [beam(*point) for point in points]
    truth = np.mean(
        [not isinstance(r, Failure) and r["stress"] <= 5 and r["area"] <= 1000 for r in results]
    )
    assert float(share.split("\n")[1].rstrip("%")) == pytest.approx(100 * truth, abs=4)
    assert "90% interval" in error
    shown = page.locator(".rules").inner_text()
    assert all(str(each) in shown for rule in study.rules() for each in rule.conditions)
    assert "solver fails" in shown
    assert page.locator("td.cause").count() == 1
    assert page.locator(".runs tbody tr").count() == 50

    example = page.locator(".tree p").first
    assert not example.is_visible()
    page.locator(".tree summary").first.click()
    assert example.is_visible()

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 690, "height": 1000})  # A4, less its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 690
    assert page.locator(".runs").evaluate("box => box.scrollHeight <= box.clientHeight")


@pytest.mark.parametrize("passing", [None, ["<b>ok</b>"]])
def test_users_text_stays_text(visit, tmp_path, passing):
    factors = {
        "<script>": Range(0, 1, unit="$x^$"),
        "$\\frac$ 温度": Levels(["</svg><img src=x>", "{{ 7*7 }}", "$a$ & $b$"]),
    }

    def simulate(x, level):
        if x > 0.9:
            return Failure(SCRIPT)
        return {SCRIPT: "<b>ok</b>" if x + 0.3 * (level == "{{ 7*7 }}") < 0.6 else "<i>no"}

    study = learned(factors, {SCRIPT: Label(passing)}, simulate, 30)
    study.add({"<script>": 0.123, "$\\frac$ 温度": "{{ 7*7 }}"}, {SCRIPT: "<b>ok</b>"}, note=SCRIPT)
    page = visit(study.report(tmp_path / "<i>.html"))
    drawn = page.locator("svg text").all_text_contents()
    assert {"<script> ($x^$)", "$\\frac$ 温度", "$a$ & $b$", "{{ 7*7 }}"} <= set(drawn)
    assert "<script>" in page.locator(".importance th").all_inner_texts()
    assert page.locator("h1").inner_text() == "<i>"
    assert SCRIPT in page.locator(".runs tr").last.inner_text()
    assert page.locator("i, td b").count() == 0


def test_no_runs(visit, tmp_path):
    study = peira.Study({"x": Range(0, 1)}, {"y": Number(max=1)})
    study.ask(2)
    page = visit(study.report(tmp_path / "r.html"))
    assert headings(page) == ["runs", "study"]
    assert "Too few runs" in page.locator(".notice").inner_text()
    assert "%" not in page.locator(".cards").inner_text()


@pytest.mark.parametrize(
    ("result", "words"), [({"y": 0.5}, "All 10 runs passed"), (Failure("no licence"), "All 10")]
)
def test_one_outcome_claims_nothing(visit, tmp_path, result, words):
    study = learned({"x": Range(0, 1)}, {"y": Number(max=1)}, lambda x: result, 10)
    page = visit(study.report(tmp_path / "r.html"))
    assert words in page.locator(".notice").inner_text()
    assert "Not known yet" in page.locator(".card").first.inner_text()


def test_one_factor_and_a_bare_surface(visit, tmp_path):
    study = learned(
        {"x": Range(1, 1e4, log=True)}, {"y": Number()}, lambda x: {"y": math.log(x)}, 20
    )
    page = visit(study.report(tmp_path / "r.html"))
    assert page.get_by_label("Map over x").count() == 1
    assert page.get_by_label("y against x").count() == 1


class Plane:
    """Least squares, so that a test of 5,000 runs is about the page and not the fit."""

    name, memory = "plane", {}

    def fit_number(self, training, values, response):
        self.response = response
        self.slopes = np.linalg.lstsq(training.points, values)[0]
        return self

    def forecast(self, points):
        mean = points @ self.slopes
        return NumberForecast(mean, np.full(len(mean), 1e-3), self.response.passes(mean) * 1.0)


def test_thirty_factors_and_five_thousand_runs(visit, tmp_path):
    names = [f"factor_{i}" for i in range(30)]
    study = peira.Study(
        dict.fromkeys(names, Range(0, 1)), {"y": Number(max=1)}, model=PerResponse(Plane())
    )
    rows = np.random.default_rng(0).random((5000, 30)).round(3).tolist()
    study.record.add(
        [(dict(zip(names, x, strict=True)), Outcome({"y": x[7] + x[9]}), "") for x in rows]
    )
    path = study.report(tmp_path / "r.html")
    page = visit(path)
    assert path.stat().st_size < 3e6
    assert set(page.locator(".importance tbody th").all_inner_texts()) == {"factor_7", "factor_9"}
    assert page.locator(".runs tbody tr").count() == 5000
    assert page.evaluate("document.documentElement.scrollHeight") < 8000


def test_the_concept_tree_page(visit, tmp_path):
    rows = [{"<script>": ["<b>", "b"][i % 2], "size": i % 2 * 100 + i / 50} for i in range(1500)]
    root = peira.ConceptHierarchy().fit(rows).concept()
    (tmp_path / "tree.html").write_text(tree_page(root, SCRIPT), encoding="utf-8")
    page = visit(tmp_path / "tree.html")
    assert "750 examples <script> = <b>" in " ".join(page.locator("main").inner_text().split())
    assert "Only the largest" in page.locator("header").inner_text()
    assert page.locator("summary").count() < 700
