"""One HTML page for a set of designs."""

from collections.abc import Sequence

from peira.bridge import drawings
from peira.bridge.design import DIMENSIONS
from peira.bridge.proposal import Proposal
from peira.models.threads import one_thread
from peira.report.page import render


def page(proposals: Sequence[Proposal]) -> str:
    """Each design's elevation, envelopes, checks, quantities and history."""
    analyses = [each.analysis for each in proposals]
    longest = max(each.site.span * (1 + 2 * each.design.side_span) for each in analyses)
    with one_thread():
        sheets = [(each, *drawings.draw(each.analysis, longest)) for each in proposals]
    return render(
        "designs.html",
        "peira.bridge",
        title="Cable-stayed bridge: preliminary design",
        sheets=sheets,
        sites=list(dict.fromkeys(each.site for each in analyses)),
        dimensions=DIMENSIONS,
        canvas=drawings,
    )
