"""The command line: parse arguments, call the library, print."""

import os
import sys
from collections.abc import Sequence
from typing import Literal

from cyclopts import App, CycloptsError, Parameter

from peira.cli.console import say
from peira.errors import PeiraError

# A command's module is imported only when it is called, so that each starts quickly.
_COMMANDS = {
    "init": ("init:init", "Start a study from an example."),
    "run": ("run:run", "Run a study's simulator, or resume it."),
    "status": ("status:status", "Show the runs so far, and the error of the map."),
    "ask": ("lab:ask", "Write a sheet of the next experiments."),
    "tell": ("lab:tell", "Store the results in a sheet, or import earlier runs."),
    "abandon": ("lab:abandon", "Give up runs that will not be done."),
    "predict": (
        "predict:predict",
        "Predict the responses and the verdict for each row of a table.",
    ),
    "export": ("predict:export", "Write the table of runs."),
    "explain": ("explain:explain", "Show which factors matter, and rules for passing."),
    "inspect": ("explain:inspect", "Show one design's verdict, governing limit and nearest runs."),
    "propose": ("explain:propose", "Propose designs that are likely to pass."),
    "report": ("explain:report", "Write the report, one HTML file."),
    "concepts": ("concepts:app", "Learn and use a concept hierarchy."),
    "bridge": ("bridge:app", "Design cable-stayed bridges."),
}


def _version() -> str:
    from importlib.metadata import version

    return version("peira")


def _app() -> App:
    app = App(
        name="peira",
        help="Learn where designs pass and fail from the fewest experiments, and explain why.",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for place, (name, (target, summary)) in enumerate(_COMMANDS.items()):
        app.command(f"peira.cli.{target}", name=name, help=summary, sort_key=place)

    @app.command(sort_key=len(_COMMANDS))
    def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
        """Print a script that completes commands and options in a shell."""
        print(app.generate_completion(shell=shell))

    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        status = _app()(arguments, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except PeiraError as error:
        say(f"error: {error}")
        return 1
    except BrokenPipeError:  # as with `peira export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}." if error.filename else f"error: {error}")
        return 1
    return status if isinstance(status, int) else 0
