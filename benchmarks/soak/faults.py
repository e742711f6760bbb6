"""Each fault. It takes a folder, a generator and a size; it raises, or says what it survived."""

import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import peira
from benchmarks.dask_cluster import Cluster
from benchmarks.soak.rig import Rig, acknowledged, until, victim

_ENDLESS = 100_000


def _kill(process: subprocess.Popen[str], rng: Random) -> set[int]:
    """Mostly once it is at work; one time in five, while it starts and opens its files."""
    assert process.stdout
    first = process.stdout.readline() if rng.random() < 0.8 else ""
    time.sleep(rng.uniform(0, 0.2 if first else 1.0))
    assert process.poll() is None, process.communicate()[1]
    process.kill()
    printed = first + process.stdout.read()
    process.communicate()
    return acknowledged(printed)


def kill_run(folder: Path, rng: Random, times: int) -> str:
    rig = Rig(folder)
    for _ in range(times):
        rig.check(_kill(victim("run", rig.path, _ENDLESS), rng))
    return f"{times} kills, {rig.finish()} results"


def kill_tell(folder: Path, rng: Random, times: int) -> str:
    rig = Rig(folder)
    for _ in range(times):
        stored = rig.check(_kill(victim("tell", rig.path), rng))
        assert stored % 5 == 0, "part of a sheet was stored"
    return f"{times} kills, {stored} results"


def kill_save(folder: Path, rng: Random, times: int) -> str:
    path, promised = folder / "saved.tree", 0
    for _ in range(times):
        promised = max({promised} | _kill(victim("save", path), rng))
        if promised or path.exists():
            saved = peira.ConceptHierarchy.load(path).n_examples_
            assert saved >= promised, "a saved example was lost"
    return f"{times} kills, {promised} saves"


def kill_workers(folder: Path, rng: Random, times: int) -> str:
    rig = Rig(folder)
    with Cluster(folder, workers=2, threads=2) as cluster:
        process = victim("run", rig.path, _ENDLESS, cluster.address)
        for _ in range(times):
            goal = len(rig.calls()) + rng.randint(10, 30)
            until(lambda goal=goal: len(rig.calls()) >= goal)
            cluster.workers[-2].kill()
            cluster.add_worker()
        goal = len(rig.calls()) + 20
        until(lambda: len(rig.calls()) >= goal)
        rig.check(_kill(process, rng))
    return f"{times} kills, {rig.finish()} results"


def kill_scheduler(folder: Path, rng: Random, times: int) -> str:
    rig = Rig(folder)
    for _ in range(times):
        with Cluster(folder, workers=1, threads=2) as cluster:
            process = victim("run", rig.path, _ENDLESS, cluster.address)
            goal = len(rig.calls()) + rng.randint(5, 20)
            until(lambda goal=goal: len(rig.calls()) >= goal)
            cluster.scheduler.kill()
            printed, said = process.communicate(timeout=180)
            assert process.returncode == 1 and "scheduler" in said.splitlines()[-1], said
            rig.check(acknowledged(printed))
    return f"{times} kills, {rig.finish()} results"


def crowd(folder: Path, rng: Random, times: int) -> str:
    """Eight processes create and run one study at once."""
    rig, budget = Rig(folder), 40 * times
    processes = [victim("run", rig.path, budget) for _ in range(8)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    told = [run for printed, _ in outputs for run in acknowledged(printed)]
    assert rig.check(set(told)) == len(told) == rig.calls().total() == budget, "a run went twice"
    return f"{budget} results"


def full_disk(folder: Path, rng: Random, times: int) -> str:
    """Needs leave to mount a small file system, so `__main__` calls it in a namespace."""
    disk = _small_disk(folder)
    rig, rescued = Rig(disk, folder / "calls.log"), 0
    rig.finish()
    for _ in range(times):
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**16))
        with (disk / "filler").open("r+b") as filler:
            filler.truncate(filler.seek(0, 2) - rng.randrange(0, 300_000))
        printed, said = victim("run", rig.path, _ENDLESS).communicate(timeout=180)
        assert re.search("full|space", said) and "Traceback" not in said, said
        rescued += len(re.findall(r"^  run \d+: ", said, re.MULTILINE))
        (disk / "filler").unlink()
        rig.check(acknowledged(printed))
    return f"filled {times} times, {rig.finish()} results, {rescued} shown for want of room"


def read_only(folder: Path, rng: Random, times: int) -> str:
    disk = _small_disk(folder)
    rig = Rig(disk, folder / "calls.log")
    stored = rig.finish()
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    said = victim("run", rig.path, _ENDLESS).communicate(timeout=180)[1]
    assert "readonly" in said and "Traceback" not in said, said
    assert rig.calls().total() == stored, "a run was spent that could not be stored"
    with peira.Study.load(rig.path) as study:
        assert study.status().done == stored
        study.assess()
        assert len(study.predict({"x": [0.5]})["y"]) == 1
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
    return f"no run spent, still readable, {rig.finish()} results"


def _small_disk(folder: Path) -> Path:
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", disk], check=True)
    return disk
