"""python -m benchmarks.concepts [accuracy | speed] [--quick]"""

import argparse

from benchmarks.concepts import accuracy, speed
from benchmarks.concepts.datasets import NAMES

parser = argparse.ArgumentParser(description="The concept hierarchy beside its peers.")
parser.add_argument("part", nargs="?", choices=["accuracy", "speed"])
parser.add_argument("--quick", action="store_true", help="a smoke run")
arguments = parser.parse_args()
parts = {
    "accuracy": accuracy.report(
        ["bridges-v1", "zoo"] if arguments.quick else NAMES, arguments.quick
    ),
    "speed": speed.report(arguments.quick),
}
for name, tables in parts.items():
    for title, table in tables if arguments.part in (name, None) else ():
        print(f"## {title}\n\n{table}\n", flush=True)
