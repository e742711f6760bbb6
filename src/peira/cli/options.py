"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Output = Annotated[Path | None, Parameter(name=("--output", "-o"))]
Count = Annotated[int, Parameter(name="-n")]
OptionalCount = Annotated[int | None, Parameter(name="-n")]
