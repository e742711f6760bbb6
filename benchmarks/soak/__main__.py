"""Inject faults, and check that no acknowledged result is lost or doubled.

python -m benchmarks.soak [--quick] [--seed N] [FAULT...]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.soak import faults
from benchmarks.soak.rig import ROOT

# How often each fault strikes: in the whole soak, and with --quick.
TIMES = {
    "kill_run": (100, 4),
    "kill_tell": (60, 3),
    "kill_save": (40, 2),
    "kill_workers": (5, 1),
    "kill_scheduler": (2, 1),
    "crowd": (5, 1),
    "full_disk": (8, 1),
    "read_only": (1, 1),
}
MOUNTING = ("full_disk", "read_only")
_NAMESPACE = ["unshare", "--map-root-user", "--mount"]  # its mounts are private, and end with it


def may_mount() -> bool:
    """Whether this machine lets a process have a file system of its own."""
    probe = [*_NAMESPACE, "mount", "-t", "tmpfs", "none", tempfile.gettempdir()]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(probe, capture_output=True).returncode
    )


def survive(fault: str, folder: Path, seed: int, quick: bool) -> str:
    """Inject one kind of fault, in a process of its own, and say what was survived."""
    call = f"{fault}(Path({str(folder)!r}), Random({seed}), {TIMES[fault][quick]})"
    script = f"from {faults.__name__} import Path, Random, {fault}; print({call})"
    command = [*(_NAMESPACE if fault in MOUNTING else []), sys.executable, "-c", script]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, f"{fault}:\n{result.stderr}"
    return result.stdout.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", default=list(TIMES), help=", ".join(TIMES))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for fault in options.faults:
        if fault in MOUNTING and not may_mount():
            print(f"{fault}: not tried, for want of Linux's mount namespaces")
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(f"{fault}: {survive(fault, Path(folder), options.seed, options.quick)}")


if __name__ == "__main__":
    main()
