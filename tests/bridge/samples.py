"""Random sites and designs, over all that the model covers."""

import numpy as np

from peira.bridge.design import Design, decks_for, ranges_for
from peira.bridge.specification import SITE_RANGES, Specification


def random_bridge(seed):
    rng = np.random.default_rng(seed)

    def draw(ranges):
        return {name: each.decode(each.from_unit(rng.random())) for name, each in ranges.items()}

    site = Specification(**draw(SITE_RANGES))
    family = [str(rng.choice(c)) for c in (decks_for(site.span), ["H", "A"], ["fan", "harp"])]
    return site, Design(*family, **draw(ranges_for(site.span, family[0])))
