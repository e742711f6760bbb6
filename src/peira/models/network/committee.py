"""Training a committee: how hard to penalise its weights, and how to go on from saved ones."""

from dataclasses import dataclass, replace

import numpy as np

from peira.models.network.descent import descend
from peira.models.network.network import (
    Array,
    Lesson,
    Loss,
    Network,
    cross_entropy,
    log_softmax,
    squared_error,
)
from peira.models.protocol import Memory
from peira.space import Floats, Ints, Mask

# Weight decays to choose from, weakest first: for an exact simulator, up to for noisy data.
_DECAYS: dict[Loss, tuple[float, ...]] = {
    cross_entropy: (0.003, 0.05, 0.5),
    squared_error: (1e-4, 3e-3, 0.1),
}
_FOLDS = 3
_TRIAL_ROWS = 900  # the decay is a prior, so what suits a sample suits the whole
_RETRIAL_GROWTH = 2.0
_STEPS = 300
_FULL_STEPS_UP_TO = 2_000  # rows; beyond, each pass teaches more and fewer are made
_SHAKE = 0.5  # the share of fresh random weights that is added to saved ones
_FULL_SHAKE_UP_TO = 200  # rows; beyond, saved weights are surer


@dataclass(frozen=True)
class Committee:
    """Trained networks, and what their next training needs."""

    network: Network
    squared: Mask  # the columns whose squares are inputs too
    decay: float
    trial_rows: int  # how many rows there were when the decay was chosen
    held_out_error: float  # the mean squared error in that trial, times the rows it used

    @property
    def memory(self) -> Memory:
        trial = np.array([self.decay, self.trial_rows, self.held_out_error])
        shape = np.array([self.network.inputs, self.network.hidden, self.network.outputs])
        return {"network": self.network.weights, "network shape": shape, "network trial": trial}

    def outputs(self, columns: Floats) -> Array:
        """Every member's outputs, as members × outputs × rows."""
        return self.network(_with_squares(columns, self.squared))

    def probabilities(self, columns: Floats) -> Floats:
        """Rows × classes: the mean of the members' chances."""
        chances: Floats = np.exp(log_softmax(self.outputs(columns))).mean(axis=0).T
        return chances


@dataclass(frozen=True)
class Examples:
    """Rows to learn from."""

    columns: Floats  # rows × columns, mostly in -1 to 1
    ordered: Mask  # which columns are scales; a flag's square is itself
    targets: Floats  # outputs × rows
    loss: Loss
    weights: Floats

    @classmethod
    def of_classes(
        cls,
        columns: Floats,
        ordered: Mask,
        codes: Ints,
        classes: int,
        weights: Floats | None = None,
    ) -> "Examples":
        """Examples with an output unit for each class."""
        targets = (codes == np.arange(classes)[:, None]).astype(float)
        weights = np.ones(len(codes)) if weights is None else weights
        return cls(columns, ordered, targets, cross_entropy, weights)

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows."""
        columns, targets = self.columns[rows], self.targets[:, rows]
        return replace(self, columns=columns, targets=targets, weights=self.weights[rows])


@dataclass(frozen=True)
class Recipe:
    """A committee's settings. The paper's network has one member, no squares and no sparsity."""

    members: int = 5
    hidden: int = 16
    squares: bool = True
    sparsity: float = 10.0
    decay: float | None = None  # None: chosen by cross-validation
    steps: int = _STEPS

    def train(self, examples: Examples, memory: Memory, rng: np.random.Generator) -> Committee:
        """Train on from the weights in `memory`, or from random ones if those do not fit."""
        rows = len(examples.columns)
        network = self._random(self.members, examples, rng)
        steps = self.steps * min(1.0, _FULL_STEPS_UP_TO / rows) ** 0.5
        decay, trial_rows, error = 0.0, 0, 0.0
        if _fits(memory, network):
            # The penalty holds silenced inputs at zero. A shake gives them another chance.
            shake = _SHAKE * min(1.0, _FULL_SHAKE_UP_TO / rows) ** 0.5
            network = network.having(memory["network"] + shake * network.weights)
            decay, trial_rows, error = memory["network trial"].tolist()
            steps /= 2
        if self.decay is not None:
            decay = self.decay
        elif not trial_rows / _RETRIAL_GROWTH < rows < trial_rows * _RETRIAL_GROWTH:
            (decay, error), trial_rows = self._choose_decay(examples, rng), rows
        lesson = self._lesson(examples, np.ones((self.members, rows)), np.full(self.members, decay))
        network = descend(network, lesson, max(round(steps), self.steps // 8, 1))
        return Committee(network, self._squared(examples), decay, int(trial_rows), error)

    def _choose_decay(self, examples: Examples, rng: np.random.Generator) -> tuple[float, float]:
        """The weakest decay that is within a standard error of the best on held-out rows.

        Chosen runs crowd the boundary, where a vague network scores well, so ties go to sharp ones.
        """
        sample = examples.take(rng.permutation(len(examples.columns))[:_TRIAL_ROWS])
        decays, rows = _DECAYS[examples.loss], len(sample.columns)
        held_out = np.arange(rows) % _FOLDS == np.tile(np.arange(_FOLDS), len(decays))[:, None]
        lesson = self._lesson(sample, 1.0 * ~held_out, np.repeat(decays, _FOLDS))
        network = descend(self._random(len(held_out), sample, rng), lesson, self.steps // 2)
        answers = network(lesson.inputs)
        if examples.loss is cross_entropy:
            answers = np.exp(log_softmax(answers))
        errors = ((answers - sample.targets) ** 2).sum(axis=1) * held_out
        errors = errors.reshape(len(decays), _FOLDS, rows).sum(axis=1)
        errors *= sample.weights / sample.weights.mean()
        excess = errors - errors[np.argmin(errors.mean(axis=1))]
        chosen = np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(rows))
        return decays[chosen], float(errors[chosen].sum())

    def _squared(self, examples: Examples) -> Mask:
        return examples.ordered & self.squares

    def _random(self, members: int, examples: Examples, rng: np.random.Generator) -> Network:
        inputs = examples.columns.shape[1] + int(self._squared(examples).sum())
        return Network.random(members, inputs, self.hidden, len(examples.targets), rng)

    def _lesson(self, examples: Examples, shown: Floats, decay: Floats) -> Lesson:
        columns = _with_squares(examples.columns, self._squared(examples))
        inputs, targets, weights = (
            each.astype(np.float32)
            for each in (columns, examples.targets, shown * examples.weights)
        )
        return Lesson(inputs, targets, examples.loss, weights, decay, self.sparsity)


def _with_squares(columns: Floats, squared: Mask) -> Floats:
    """With squares, one unit can draw a closed or a two-sided boundary. They span -1 to 1 too."""
    return np.hstack([columns, 2 * columns[:, squared] ** 2 - 1])


def _fits(memory: Memory, network: Network) -> bool:
    shape = (network.inputs, network.hidden, network.outputs)
    return (
        np.array_equal(memory.get("network shape", ()), shape)
        and np.shape(memory.get("network", ())) == network.weights.shape
        and np.shape(memory.get("network trial", ())) == (3,)
        and bool(np.isfinite(memory["network"]).all())
    )
