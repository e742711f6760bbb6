"""Reading a learning curve across: the runs that it needs to reach an error."""

import numpy as np


def runs_to_reach(runs, errors, level):
    """The runs from which a curve stays at or under `level`; None if it ends above.

    Between checkpoints the logarithm of the error is taken as straight.
    """
    above = np.flatnonzero(errors > level)
    if not len(above):
        return float(runs[0])
    last = above[-1]
    if last == len(runs) - 1:
        return None
    if errors[last + 1] == 0:
        return float(runs[last + 1])
    share = np.log(errors[last] / level) / np.log(errors[last] / errors[last + 1])
    return float(runs[last] + share * (runs[last + 1] - runs[last]))
