"""The ways of splitting a table, and a contender's score on each split."""

import json

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import RepeatedKFold

from benchmarks.concepts.datasets import is_numeric
from benchmarks.concepts.peers import PEERS
from benchmarks.summary import OUT

MOST_ROWS = 1000  # what the slow peers can bear


def _shuffled(rows):
    return np.random.default_rng(0).permutation(rows)


def five_fold(rows):
    """5-fold cross-validation on at most 1,000 rows."""
    kept = _shuffled(rows)[:MOST_ROWS]
    return [(kept[~np.isin(kept, fold)], fold) for fold in np.array_split(kept, 5)]


def ten_by_ten(rows):
    """Ten times 10-fold cross-validation, each with a new order of the training rows."""
    rng = np.random.default_rng(0)
    folds = RepeatedKFold(n_splits=10, n_repeats=10, random_state=0).split(range(rows))
    return [(rng.permutation(train), test) for train, test in folds]


def whole(rows):
    """One split of the whole table, four rows to one."""
    test, train = np.split(_shuffled(rows), [rows // 5])
    return [(train, test)]


def eight_orders(rows):
    """One half of at most 1,000 rows in eight orders, tested on the other half."""
    train, test = np.array_split(_shuffled(rows)[:MOST_ROWS], 2)
    return [(np.random.default_rng(seed).permutation(train), test) for seed in range(8)]


def answers(name, contender, task, splits):
    """For each split, the true targets and the contender's. A peer's are kept on disk."""
    cache = OUT / "concepts" / f"{name}.{task.name}.{splits.__name__}.json"
    frame, targets = task.frame, list(task.targets)
    rows = splits(len(frame))
    if name in PEERS and cache.exists():
        given = json.loads(cache.read_text())
    else:
        given = [
            contender(frame.iloc[train], frame.iloc[test].drop(columns=targets), targets)
            for train, test in rows
        ]
        if name in PEERS:
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.write_text(json.dumps(given))
    truths = [frame.iloc[test][targets].reset_index(drop=True) for _, test in rows]
    return list(zip(truths, map(pd.DataFrame, given), strict=True))


def score(pairs, targets):
    """Percent right, or 100 R² for a number, over the known cells; the mean over the targets."""
    truth, given = (pd.concat(side, ignore_index=True) for side in zip(*pairs, strict=True))
    scores = []
    for target in targets:
        known = truth[target].notna()
        true, said = truth[target][known], given[target][known]
        scores.append(r2_score(true, said) if is_numeric(true) else (true == said).mean())
    return 100 * float(np.mean(scores))
