import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peira import Levels, Number, PeiraError, Range
from peira.space import Space, distinct

FACTORS = {
    "w": Range(10, 80),
    "flow rate": Range(0, 1, step=0.1),
    "ribs": Range(0, 6, step=1),
    "grade": Levels(["low", "mid", "high"], ordered=True),
    "paint": Levels(["red", "blue"]),
    "coated": Levels([True, False]),
    "volts": Levels([12, 5, 24]),
}


def space(*constraints, factors=FACTORS):
    return Space(factors, {"y": Number()}, constraints)


def cube(d, *constraints):
    return space(*constraints, factors={f"x{i}": Range(0, 1) for i in range(d)})


@pytest.mark.parametrize(
    ("text", "twin"),
    [
        ("w * ribs**2 <= 400", lambda v: v["w"] * v["ribs"] ** 2 <= 400),
        ("20 < w < 30 or not coated", lambda v: 20 < v["w"] < 30 or not v["coated"]),
        (
            "grade >= 'mid' and paint != 'red'",
            lambda v: v["grade"] != "low" and v["paint"] != "red",
        ),
        ("ribs in [2, 4] or volts > 12", lambda v: v["ribs"] in (2, 4) or v["volts"] > 12),
        ("grade not in ('low',)", lambda v: v["grade"] != "low"),
        ("`flow rate` + 0.2 <= 0.3", lambda v: v["flow rate"] <= 0.1),
        ("w <= (30 if coated == true else 60)", lambda v: v["w"] <= (30 if v["coated"] else 60)),
        ("max(sqrt(w), ribs, 5) < 2 * pi", lambda v: math.sqrt(v["w"]) < 2 * math.pi),
        ("log(ribs - 2) >= 0", lambda v: v["ribs"] >= 3),
        ("ribs % 2 == 0", lambda v: v["ribs"] % 2 == 0),
    ],
)
def test_a_constraint_agrees_with_plain_python(text, twin):
    points = space().sample(300, np.random.default_rng(0))
    assert space(text).allows(points).tolist() == [twin(space().decode(p)) for p in points]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rib > 1", "Did you mean 'ribs'"),
        ("w^2 < 5", r"\*\*"),
        ("w = 5", "=="),
        ("w * 2", "not a condition"),
        ("grade == 'hi'", "Did you mean 'high'"),
        ("paint < 'red'", "no order"),
        ("paint * 2 > 1", "cannot be worked out"),
        ("sqrt(w, w) > 1", "cannot be worked out"),
        ("w.real > 1", "use only"),
        ("open('f') == 1", "not a known function"),
        ("w" + " + w" * 1000 + " > 1", "Too many characters"),
    ],
)
def test_mistakes_are_named(text, words):
    with pytest.raises(PeiraError, match=words):
        space(text)


WORDS = (
    "w ribs grade paint coated sqrt max 'mid' 'x' 1 9**9**9 1e999 1j None b'' + - * / ** % < == "
)
WORDS += "in not and or if else ( ) [ ] , ` . lambda :"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join) | st.text(max_size=20))
def test_any_text_gives_a_constraint_or_a_message(text):
    points = space().sample(5, np.random.default_rng(0))
    for form in (text, f"{text} > 1", f"w < {text}"):
        with suppress(PeiraError):
            assert space(form).allows(points).shape == (5,)


def test_a_thousandth_of_the_box_is_sampled_evenly():
    tight = cube(3, "x0 + x1 + x2 <= 0.18")
    points = tight.sample(4000, np.random.default_rng(0))
    assert tight.allows(points).all()
    assert len(distinct(points)) > 3900
    assert points.mean(axis=0) == pytest.approx([0.18 / 4] * 3, rel=0.1)  # a simplex's centroid


def test_a_region_that_chance_would_never_hit_is_found():
    mixture = cube(12, " + ".join(f"x{i}" for i in range(12)) + " <= 1")
    assert (mixture.sample(100, np.random.default_rng(0)).sum(axis=1) <= 1 + 1e-9).all()


def test_constraints_that_leave_nothing_are_named():
    with pytest.raises(PeiraError, match=r"x0 > 0\.6; x0 < 0\.4"):
        cube(2, "x0 > 0.6", "x0 < 0.4").sample(1, np.random.default_rng(0))
