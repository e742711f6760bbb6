"""Writing a file without losing what was there: never half written, never over its own source."""

import os
import secrets
import shutil
from pathlib import Path

from peira.errors import PeiraError


def replace_file(path: Path, data: bytes) -> None:
    """Put `data` at `path` in one step, and only once it is on the disk."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        path.write_bytes(data)  # a pipe or a device takes the bytes, and must stay what it is
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        try:
            with draft.open("xb") as file:
                if target.is_file():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PeiraError(f"Cannot write {path}: {error.strerror}.") from error


def keep_apart(source: Path, output: Path | None) -> None:
    """Refuse an output that is the very file being read."""
    if output is not None and output.exists() and source.exists() and output.samefile(source):
        raise PeiraError(
            f"Writing to {output} would destroy it, as it is being read. Write to another file."
        )
