"""The short form of the soak."""

import pytest

from benchmarks.soak.__main__ import MOUNTING, TIMES, may_mount, survive


@pytest.mark.parametrize("fault", TIMES)
def test_no_acknowledged_result_is_lost_or_doubled(fault, tmp_path):
    if fault in MOUNTING and not may_mount():
        pytest.skip("a full or read-only disk needs Linux's mount namespaces")
    assert survive(fault, tmp_path, seed=1, quick=True)
