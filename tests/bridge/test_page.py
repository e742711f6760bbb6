"""The page, in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from peira.bridge import Designer, Proposal, analyse, save
from peira.bridge.simulator import REFERENCE_DESIGN as DESIGN
from peira.bridge.simulator import REFERENCE_SITE as SITE


@pytest.fixture(scope="module")
def page(chromium, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "designs.html"
    failing = analyse(SITE, replace(DESIGN, thickness=0.008))
    proposals = [
        Proposal(analyse(SITE, DESIGN), trace=("<b>a</b> > b",)),
        Proposal(failing),
        *Designer(SITE, given={"deck": "concrete"}).best(1),
    ]
    save(proposals, path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: complaints.append(request.url))
        page.goto(path.as_uri())
        assert complaints == [path.as_uri()]
        yield page


def test_the_elevation_is_to_scale(page):
    deck = page.locator("#design-1 .deck").bounding_box()
    left, right = (each.bounding_box() for each in page.locator("#design-1 .pylon").all())
    metre = deck["width"] / 720
    assert (right["x"] - left["x"]) / metre == pytest.approx(400, rel=1e-3)
    assert (left["height"] / metre, left["width"] / metre) == pytest.approx((118, 6), rel=1e-2)
    assert page.locator("#design-1 .stay").count() == 48


def test_each_design_has_its_envelopes_checks_and_history(page):
    assert page.locator("#design-1 .envelope").count() == 5
    assert "195" in page.locator("#design-1 .checks tr", has_text="backstay range").inner_text()
    assert page.locator("#design-1 .trace").inner_text() == "<b>a</b> > b"
    assert page.locator("#design-3 .precedents li").count() == 3
    assert page.inner_text("body").count("screening model") == 1


def test_a_failing_design_is_shown_as_failing(page):
    verdicts = page.locator("#ranking td:nth-child(2)").all_inner_texts()
    assert verdicts == ["passes", "fails", "passes"]
    assert "deck steel: fails" in page.locator("#design-2 .checks").inner_text()
    assert page.locator("#design-1 .fail").count() == 0


def test_a_phone_needs_no_sideways_scrolling_of_the_page(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("html").evaluate("root => root.scrollWidth") <= 375
