"""Filling a run's inputs into a solver's input files and arguments."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from peira.errors import PeiraError, suggest
from peira.space.values import as_text

_PLACEHOLDER = re.compile(r"\{\{[ \t]*+([^{}\n]{1,200}?)[ \t]*\}\}")


def check_template(text: str, where: str, factors: Collection[str]) -> None:
    """Refuse a template that cannot be parsed, or that names something other than a factor."""
    environment = _environment("\n")
    try:
        tree = environment.parse(_quote_names(text, tuple(factors)))
        unknown = meta.find_undeclared_variables(tree) - {*factors, "inputs", "run"}
    except TemplateSyntaxError as error:
        raise PeiraError(
            f"{where}, line {error.lineno}: {error.message} Write a factor as {{{{ name }}}}, and "
            "put braces that are meant for the solver between {% raw %} and {% endraw %}."
        ) from None
    for name in sorted(unknown):
        raise PeiraError(f"{where} uses {name!r}, which is not a factor. {suggest(name, factors)}")


def fill(text: str, inputs: Mapping[str, Any], run: int) -> str:
    """The text with the inputs in place. They go in as they are, and are never read as template."""
    if "{" not in text:
        return text
    return _compiled(text, tuple(inputs)).render({"inputs": inputs, "run": run, **inputs})


@lru_cache(maxsize=256)
def _compiled(text: str, factors: tuple[str, ...]) -> Template:
    environment = _environment("\r\n" if "\r\n" in text else "\n")
    return environment.from_string(_quote_names(text, factors))


def _quote_names(text: str, factors: tuple[str, ...]) -> str:
    """Let `{{ flow rate }}` name a factor, although Jinja takes only Python's names."""
    return _PLACEHOLDER.sub(
        lambda match: f"{{{{ inputs[{match[1]!r}] }}}}" if match[1] in factors else match[0], text
    )


def _environment(newline: Any) -> SandboxedEnvironment:
    return SandboxedEnvironment(
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        newline_sequence=newline,
        finalize=lambda value: "" if value is None else as_text(value),
        comment_start_string="{{#",  # Jinja's own {# is common in shell scripts and input decks
        comment_end_string="#}}",
    )
