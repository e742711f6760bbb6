"""Lin and Shaw's reading of a network's weights: relative salience and relative effect."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

import numpy as np

from peira.models.features import Features
from peira.models.network.committee import Committee
from peira.models.network.network import Network
from peira.space import Floats, Mask

ByName: TypeAlias = dict[Hashable, dict[Hashable, float]]  # class -> factor -> share


def relative_salience(network: Network) -> Floats:
    """Inputs × outputs: RS_ij = Σ_k w_ki·w_jk / Σ_i |Σ_k w_ki·w_jk|.

    For a committee, k runs over the hidden units of every member.
    """
    first, _, second, _ = network.layers
    strengths = np.einsum("mki,mjk->ij", first, second)
    total = np.abs(strengths).sum(axis=0)
    salience: Floats = strengths / np.where(total > 0, total, 1)
    return salience


def by_factor(committee: Committee, features: Features, factors: int) -> Floats:
    """Factors × outputs, where a factor may own several inputs (its levels, or its square).

    A factor's size is the sum of its inputs' sizes, and its sign is that of its own value.
    Unordered levels have no direction, and count as positive.
    """
    salience, owners = relative_salience(committee.network), features.factors
    sizes = np.zeros((factors, salience.shape[1]))
    np.add.at(sizes, np.append(owners, owners[committee.squared]), np.abs(salience))
    scales = np.flatnonzero(features.ordered)
    sizes[owners[scales]] *= np.where(salience[scales] < 0, -1, 1)
    return sizes


def contributions(salience: Floats, positions: Floats, nominal: Mask) -> Floats:
    """Factors × outputs: I_i·RS_ij, for one example.

    I is the factor's position from 0 to 1. It is 1 for an unordered level, and 0 for a gap.
    """
    inputs = np.where(np.isnan(positions), 0.0, np.where(nominal, 1.0, positions))
    return inputs[:, None] * salience


def relative_effect(terms: Floats) -> Floats:
    """RE_ij = I_i·RS_ij / Σ_k I_k·RS_kj, from the contributions. NaN where the sum is zero."""
    total = terms.sum(axis=0)
    effect: Floats = terms / np.where(total == 0, np.nan, total)
    return effect


def by_name(shares: Floats, factors: Iterable[Hashable], classes: Iterable[Hashable]) -> ByName:
    """A factors × classes table as a dict of dicts, with each class's largest share first."""
    names = list(factors)
    return {
        label: {names[i]: float(column[i]) for i in np.argsort(-np.abs(column), kind="stable")}
        for label, column in zip(classes, shares.T, strict=True)
    }
