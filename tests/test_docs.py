"""Every example in the docs runs as a reader would type it, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
NEEDS = {"ngspice -b": "ngspice", "--example ngspice": "ngspice", "PEIRA_DATA": "data"}


def name(page):
    return page.relative_to(ROOT).as_posix()


def steps(page):
    """The page as a Python program: titled blocks are files, `sh` blocks go to the shell."""
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            yield f"_pathlib.Path({title!r}).parent.mkdir(parents=True, exist_ok=True)"
            yield f"_pathlib.Path({title!r}).write_text({text!r}, encoding='utf-8')"
        elif language == "sh":
            yield f"_subprocess.run(['bash', '-eo', 'pipefail', '-c', {text!r}], check=True)"
        elif language == "python":
            yield text


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=name)
def test_the_examples_run(page, tmp_path, request):
    program = "\n".join(steps(page))
    for words, fixture in NEEDS.items():
        if words in program:
            request.getfixturevalue(fixture)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        [sys.executable, "-c", f"import pathlib as _pathlib, subprocess as _subprocess\n{program}"],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            slugs = [re.sub(r"[^\w\- ]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"
