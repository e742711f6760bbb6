"""The figures of a study, for its report or a notebook."""

from peira.explain.importance import Importance
from peira.report import curves
from peira.report.canvas import Chart, styled
from peira.report.findings import Results
from peira.report.maps import map_chart


def figures(results: Results) -> dict[str, Chart]:
    """Every figure, by a name such as "map: width, height" or "effect: stress, width"."""
    return {
        **map_figures(results),
        **_importance_figures(results.importance),
        **effect_figures(results),
        **learning_figures(results),
    }


@styled()
def map_figures(results: Results) -> dict[str, Chart]:
    """The maps."""
    return {
        f"map: {', '.join(filter(None, [each.x, each.y]))}": map_chart(results.space, each)
        for each in results.maps.maps
    }


@styled()
def effect_figures(results: Results) -> dict[str, Chart]:
    """The effect curves."""
    return {
        f"effect: {each.name}, {each.factor}": curves.effect_chart(results.space, each)
        for each in results.effects
    }


@styled()
def learning_figures(results: Results) -> dict[str, Chart]:
    """The learning curve, once it has two points."""
    if len(results.history) < 2:
        return {}
    return {"learning curve": curves.learning_chart(results.history, results.assessment.target)}


@styled()
def _importance_figures(importance: Importance) -> dict[str, Chart]:
    return {
        f"importance: {name}": curves.importance_chart(influence)
        for name, influence in importance.items()
        if influence.active
    }
