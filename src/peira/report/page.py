"""Pages: each is one HTML file that loads nothing, and in which users' text stays text."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from peira.explain import wording
from peira.report import palette


def render(template: str, package: str = "peira.report", /, **values: Any) -> str:
    """Fill in a template from the `templates` folder of `package`. It may extend base.html."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("peira.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=wording.number, percent=wording.percent, counted=wording.counted
    )
    environment.globals["palette"] = palette
    return environment
