"""The studies that `peira init` starts from. Each is a folder here, and is copied whole."""

import shutil
from pathlib import Path

from peira.errors import PeiraError, suggest

DEFAULT = "welded-beam"


def write_example(folder: Path, example: str = DEFAULT) -> Path:
    """Copy an example into a folder, overwriting nothing, and return its study file."""
    sources = {each.parent.name: each.parent for each in Path(__file__).parent.glob("*/study.toml")}
    if example not in sources:
        raise PeiraError(f"There is no example {example!r}. {suggest(example, sorted(sources))}")
    files = [each for each in sources[example].iterdir() if each.is_file()]
    for name in [each.name for each in files] + ["study.db"]:
        if (folder / name).exists():
            raise PeiraError(f"{folder / name} already exists. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for each in files:
        shutil.copyfile(each, folder / each.name)
    return folder / "study.toml"
