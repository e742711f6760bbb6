"""L-BFGS for a whole committee at once: each member keeps its own curvature and step length.

SciPy's would take the members one at a time, at several times the cost on small studies, or as
one problem, in which the slowest member holds back the rest.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from peira.models.network.network import Array, Lesson, Network

_HISTORY = 8
_PATIENCE = 20  # steps between looks at progress
_STALLED = 1e-3  # the share of its loss that a member must shed in that time


def descend(network: Network, lesson: Lesson, steps: int) -> Network:
    """Train on from the network's weights, for at most `steps` passes over the lesson."""
    weights = network.weights.astype(lesson.inputs.dtype)
    value, gradient = network.having(weights).objective(lesson)
    scale = 0.1 / (np.linalg.norm(gradient, axis=1, keepdims=True) + 1e-12)
    length = np.ones_like(scale)
    history: deque[tuple[Array, Array, Array]] = deque(maxlen=_HISTORY)
    earlier = value
    for step in range(1, steps + 1):
        move = -length * _newton_step(gradient, history, scale)
        new_value, new_gradient = network.having(weights + move).objective(lesson)
        better = (new_value <= value + 1e-4 * _dot(move, gradient)[:, 0])[:, None]  # Armijo
        change = new_gradient - gradient
        curvature, size = _dot(move, change), _dot(change, change)
        # A member that overshot tries a shorter step next, so none waits on another's search.
        convex = better & (curvature > 1e-12) & (size > 1e-20)
        history.append((move, change, convex / np.where(convex, curvature, 1)))
        scale = np.divide(curvature, size, out=scale, where=convex)
        longest = np.where(convex, 1, 16).astype(length.dtype)  # or all would turn to doubles
        length = np.where(better, np.minimum(4 * length, longest), length / 4)
        weights = np.where(better, weights + move, weights)
        gradient = np.where(better, new_gradient, gradient)
        value = np.where(better[:, 0], new_value, value)
        if step % _PATIENCE == 0:
            if np.all(earlier - value <= _STALLED * value):
                break
            earlier = value
    return network.having(weights.astype(float))


def _newton_step(
    gradient: Array, history: Sequence[tuple[Array, Array, Array]], scale: Array
) -> Array:
    """The gradient times the inverse Hessian that past moves imply (the two-loop recursion)."""
    step, shares = gradient.copy(), []
    for move, change, inverse_curvature in reversed(history):
        shares.append(inverse_curvature * _dot(move, step))
        step -= shares[-1] * change
    step *= scale
    for (move, change, inverse_curvature), share in zip(history, reversed(shares), strict=True):
        step += (share - inverse_curvature * _dot(change, step)) * move
    return step


def _dot(a: Array, b: Array) -> Array:
    products: Array = np.vecdot(a, b)[:, None]
    return products
