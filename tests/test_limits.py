import re
import sys
from pathlib import Path

import pytest

from peira import limits

if sys.platform != "linux":
    pytest.skip("the cap on memory needs Linux", allow_module_level=True)

from benchmarks.limits import CASES, refusal


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(case):
    assert refusal(case).said.splitlines()[0].startswith(("error:", "Runs"))


def test_every_limit_is_in_the_docs():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| ([\d,]+) ?([MG]iB)? \| `(\w+)` \|", page)
    units = {"": 1, "MiB": 2**20, "GiB": 2**30}
    numbers = {name: int(digits.replace(",", "")) * units[unit] for digits, unit, name in stated}
    assert numbers == {name: value for name, value in vars(limits).items() if name.isupper()}
