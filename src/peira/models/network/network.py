"""Networks with one hidden layer of tanh units, and the gradient of their loss.

The members of a committee are stacked along the first axis of every array, so that one matrix
product serves them all. A network alone is a committee of one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from peira.space import Floats

Array: TypeAlias = NDArray[np.floating[Any]]  # training runs in single precision, for speed
# Outputs (members × outputs × rows) and targets (outputs × rows) give each member's loss on each
# row, and its slope with respect to the outputs.
Loss: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]

_CHUNK = 1024  # rows at a time: the activations stay in the cache, and memory stays flat
_KNEE = 0.5  # the length of an input's weights past which the group penalty eases
_ROUNDING = 0.03  # rounds off the group penalty's corner at zero, so that it has a gradient


def squared_error(outputs: Array, targets: Array) -> tuple[Array, Array]:
    """The loss for numbers."""
    residuals = outputs - targets
    return (residuals**2).sum(axis=1) / 2, residuals


def cross_entropy(outputs: Array, targets: Array) -> tuple[Array, Array]:
    """The loss for one-hot classes."""
    logs = log_softmax(outputs)
    return -(targets * logs).sum(axis=1), np.exp(logs) - targets


def log_softmax(outputs: Array) -> Array:
    """Each member's log chance of each class."""
    shifted = outputs - outputs.max(axis=1, keepdims=True)
    logs: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs


@dataclass(frozen=True)
class Lesson:
    """What a committee is trained on."""

    inputs: Array  # rows × inputs
    targets: Array  # outputs × rows
    loss: Loss
    weights: Array  # members × rows; zero holds a row out from a member
    decay: Floats  # for each member, the weight of the penalty
    sparsity: float  # the group penalty on each input's weights, relative to the squared one


@dataclass(frozen=True)
class Network:
    """The weights of every member, flat, with views of each layer."""

    weights: Array  # members × parameters
    inputs: int
    hidden: int
    outputs: int

    @classmethod
    def random(
        cls, members: int, inputs: int, hidden: int, outputs: int, rng: np.random.Generator
    ) -> Self:
        """Untrained weights, small enough that no unit starts saturated."""
        size = hidden * (inputs + 1) + outputs * (hidden + 1)
        network = cls(rng.normal(size=(members, size)), inputs, hidden, outputs)
        first, first_bias, second, second_bias = network.layers
        first *= 1 / np.sqrt(inputs)
        first_bias *= 0.5
        second *= 0.3 / np.sqrt(hidden)
        second_bias *= 0
        if outputs > 1:  # softmax never corrects a weight that all classes share
            second -= second.mean(axis=1, keepdims=True)
        return network

    @property
    def layers(self) -> tuple[Array, Array, Array, Array]:
        """Weights into the hidden units, their biases, weights into the outputs, their biases."""
        members, hidden = len(self.weights), self.hidden
        a = hidden * self.inputs
        b = a + hidden
        c = b + self.outputs * hidden
        return (
            self.weights[:, :a].reshape(members, hidden, self.inputs),
            self.weights[:, a:b, None],
            self.weights[:, b:c].reshape(members, self.outputs, hidden),
            self.weights[:, c:, None],
        )

    def having(self, weights: Array) -> Self:
        """The same shape of network with other weights."""
        return replace(self, weights=weights)

    def __call__(self, inputs: Array) -> Array:
        """The outputs, as members × outputs × rows."""
        outputs = np.empty((len(self.weights), self.outputs, len(inputs)))
        for rows in _chunks(len(inputs)):
            outputs[..., rows] = self._forward(inputs[rows])[1]
        return outputs

    def objective(self, lesson: Lesson) -> tuple[Floats, Array]:
        """Each member's penalised loss, and its gradient by backpropagation."""
        value, gradient = self._penalty(lesson)
        first_slope, first_bias_slope, second_slope, second_bias_slope = gradient.layers
        second = self.layers[2].transpose(0, 2, 1)
        for rows in _chunks(len(lesson.inputs)):
            inputs, weights = lesson.inputs[rows], lesson.weights[:, rows]
            activations, outputs = self._forward(inputs)
            losses, output_errors = lesson.loss(outputs, lesson.targets[:, rows])
            value += (losses * weights).sum(axis=1, dtype=float)
            output_errors *= weights[:, None]
            second_slope += output_errors @ activations.transpose(0, 2, 1)
            second_bias_slope += output_errors.sum(axis=2, keepdims=True)
            # With one output the product is an outer one, which matmul is slow at.
            hidden_errors = second * output_errors if self.outputs == 1 else second @ output_errors
            hidden_errors *= 1 - activations**2
            first_slope += hidden_errors @ inputs
            first_bias_slope += hidden_errors.sum(axis=2, keepdims=True)
        return value, gradient.weights

    def _forward(self, inputs: Array) -> tuple[Array, Array]:
        first, first_bias, second, second_bias = self.layers
        activations = first @ inputs.T
        activations += first_bias
        np.tanh(activations, out=activations)
        return activations, second @ activations + second_bias

    def _penalty(self, lesson: Lesson) -> tuple[Floats, Self]:
        """Half the squared weights, plus a charge on the length of each input's weights.

        The charge is logarithmic, so it silences idle inputs and spares those that matter.
        """
        slope = self.having(self.weights.copy())
        slope.layers[3][:] = 0  # the outputs' biases are free
        value = (slope.weights**2).sum(axis=1, dtype=float) / 2
        first = self.layers[0]
        lengths = np.sqrt((first**2).sum(axis=1, keepdims=True) + _ROUNDING**2)
        value += lesson.sparsity * np.log1p(lengths / _KNEE).sum(axis=(1, 2), dtype=float)
        slope.layers[0][:] += lesson.sparsity * first / (lengths * (_KNEE + lengths))
        slope.weights[:] *= lesson.decay[:, None]
        return value * lesson.decay, slope


def gradient_check(network: Network, lesson: Lesson, step: float = 1e-6) -> float:
    """The largest gap between backpropagation and central differences, relative to the gradient.

    Give it double precision. A correct gradient scores about 1e-8 or less.
    """
    gradient = network.objective(lesson)[1]
    differences = np.empty_like(gradient)
    for index in range(gradient.shape[1]):
        nudge = step * (np.arange(gradient.shape[1]) == index)
        above, below = (
            network.having(network.weights + d).objective(lesson)[0] for d in (nudge, -nudge)
        )
        differences[:, index] = (above - below) / (2 * step)
    return float(np.abs(gradient - differences).max() / np.abs(differences).max())


def _chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK))
