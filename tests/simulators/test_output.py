from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peira import Label, Number, PeiraError
from peira.simulators.results import outcome_of
from peira.simulators.solver import Source, Wanted, read_responses

RESPONSES = {"Gain": Number(unit="dB"), "mode": Label()}


def read(folder, files, source=None):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    wanted = [Wanted("Gain", True, "dB", source or Source()), Wanted("mode", False)]
    return outcome_of(read_responses(folder, wanted), RESPONSES, strict=False)


@pytest.mark.parametrize(
    "text",
    [
        "Gain = 12.5",
        "gain                =  1.250000e+01 at=  1.000000e-03",
        "Gain=1.25D+01\r",
        "Gain = 12.5dB",
        "Gain = 12.5 dB",
        "Gain = 12.5;",
        "Gain = 3\nGain = 12.5",
        "Gain = 12.5\nGain_max = 99\nmax Gain = 98\ngain = 97",
    ],
)
def test_a_printed_number_is_read(tmp_path, text):
    outcome = read(tmp_path, {"stdout.log": f"mode = hairline crack\n{text}\n"})
    assert outcome.responses == {"Gain": 12.5, "mode": "hairline crack"}


@pytest.mark.parametrize("text", ["12,5", "1.5k", "1 250", "1.5.2", "failed", "nan", "-inf", ""])
def test_a_doubtful_number_is_a_failure_and_never_a_guess(tmp_path, text):
    outcome = read(tmp_path, {"stdout.log": f"mode = ok\nGain = 1\nGain = {text}\n7\n"})
    assert outcome.cause.startswith("Gain ")
    assert outcome.responses == {"mode": "ok"}


def test_results_json_comes_before_the_log(tmp_path):
    outcome = read(tmp_path, {"results.json": '{"gain": 2}', "stdout.log": "Gain = 1\nmode = ok"})
    assert outcome.responses == {"Gain": 2, "mode": "ok"}


@pytest.mark.parametrize(
    ("source", "files"),
    [
        (Source(pattern=r"peak gain: (\S+)"), {"stderr.log": "peak gain: 4 at 1 kHz"}),
        (Source("out.txt", r"^G\s+(\S+)"), {"out.txt": "F 3\nG 4\n"}),
        (Source("out.txt"), {"out.txt": " 4.0\n"}),
        (Source("out.json"), {"out.json": '{"Gain": 4}'}),
    ],
)
def test_a_response_may_have_its_own_file_and_pattern(tmp_path, source, files):
    assert read(tmp_path, {"stdout.log": "Gain = 1", **files}, source).responses["Gain"] == 4


PIECES = [
    "Gain",
    "mode",
    "=",
    " ",
    "\n",
    "1",
    "e999",
    ".",
    "-",
    "{",
    "}",
    "[",
    "]",
    '"Gain":',
    "null",
]
OUTPUT = st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=200)
@given(log=OUTPUT, results=st.just("") | OUTPUT)
def test_any_output_gives_responses_or_a_cause(tmp_path_factory, log, results):
    with suppress(PeiraError):
        outcome = read(tmp_path_factory.mktemp("run"), {"stdout.log": log, "results.json": results})
        assert outcome.cause or outcome.responses.keys() == RESPONSES.keys()
