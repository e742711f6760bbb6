import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peira import Label, Levels, Number, PeiraError, Range

EVEN = (np.arange(6000) + 0.5) / 6000


def test_every_step_gets_an_equal_share():
    values, counts = np.unique(Range(0, 0.5, step=0.1).from_unit(EVEN), return_counts=True)
    assert values.tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    assert set(counts) == {1000}


def test_a_step_that_does_not_divide_the_range_stays_inside_it():
    assert set(Range(1, 10, step=4).from_unit(EVEN)) == {1, 5, 9}


def test_a_log_factor_is_uniform_over_its_decades():
    values = Range(1e2, 1e5, log=True).from_unit(EVEN)
    assert np.histogram(np.log10(values), [2, 3, 4, 5])[0].tolist() == [2000] * 3


def test_only_whole_bounds_and_steps_give_integers():
    assert type(Range(0, 6, step=1).decode(3.0)) is int
    assert type(Range(0, 6, step=0.5).decode(3.0)) is float
    assert type(Range(0, 6).decode(3.0)) is float


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e9), st.floats(0, 1))
def test_a_position_survives_the_trip_to_a_value_and_back(low, span, position):
    factor = Range(low, low + span)
    value = factor.from_unit(np.array([position]))
    assert factor.holds(value).all()
    assert factor.to_unit(value)[0] == pytest.approx(position, abs=1e-3)


@pytest.mark.parametrize("three", [np.int64(3), 3.0, "3", " 3.0 "])
def test_every_spelling_of_three_is_three(three):
    assert Levels([1, 3]).encode(three) == 1
    assert Range(0, 6, step=1).encode(three) == 3
    assert repr(Label().read(three)) == "3"


def test_case_is_ignored_unless_it_tells_levels_apart():
    assert Levels(["S235", "S355"]).encode(" s355") == 1
    assert [Levels(["m", "M"]).encode(each) for each in "mM"] == [0, 1]
    assert [Levels([True, False]).encode(each) for each in ("TRUE", "no", 0)] == [0, 1, 1]
    assert Label(["ok"]).read("OK ") == "ok"


def test_a_code_with_leading_zeros_stays_text():
    assert Levels(["7", "007"]).encode("007") == 1


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Range(2, 1), "less than high"),
        (lambda: Range(0, 1, log=True), "above 0"),
        (lambda: Range(0, 1, step=2), "step"),
        (lambda: Range(0, float("inf")), "finite"),
        (lambda: Levels([]), "empty"),
        (lambda: Levels([1, 1.0]), "twice"),
        (lambda: Levels("ab"), "list"),
        (lambda: Levels(["S235"]).encode("S253"), "Did you mean 'S235'"),
        (lambda: Number(min=2, max=1), "less than max"),
        (lambda: Label([]), "empty"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(PeiraError, match=words):
        make()
