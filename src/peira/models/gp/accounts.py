"""Accounts of a response: rival explanations of its runs, each one or more Gaussian processes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from peira.models.features import Features
from peira.models.gp.kernel import Basis, Inputs
from peira.models.gp.posterior import Posterior
from peira.models.gp.prior import Beliefs, Prior, prior_for
from peira.space import Floats, Ints, Points, Space, fingerprints

STEPS_A_ROUND = 8  # of the climb, where it takes turns with something else


class Guess(NamedTuple):
    """Where a fit starts from, and what it leaves for the next."""

    basis: int  # 0 for the factors' own scales, 1 for logs
    side: int  # 1: the response is the largest of the modes; -1: the smallest
    thetas: Floats  # a row for each mode
    notes: Floats = np.empty(0)  # what is known of the first runs, along the last axis


class Account(Protocol):
    """One explanation of the runs."""

    @property
    def guess(self) -> Guess: ...

    @property
    def score(self) -> float:
        """Its log probability given the runs, up to a constant."""

    @property
    def posteriors(self) -> Sequence[Posterior]:
        """One for each mode."""


A = TypeVar("A", bound=Account, covariant=True)


@dataclass(frozen=True)
class Runs(ABC, Generic[A]):
    """The runs of one response, ready to be explained."""

    beliefs: ClassVar[Beliefs]
    mode_beliefs: ClassVar[Beliefs]  # one of several modes is likely simpler than a whole response
    ridge_toll: ClassVar[float]  # for each weight in a ridge

    space: Space
    points: Points
    weights: Floats
    outcomes: Floats

    @abstractmethod
    def explain(self, guess: Guess, steps: int) -> A:
        """An account, after about `steps` looks at the likelihood of each mode."""

    @abstractmethod
    def telling(self, side: int) -> Ints:
        """The runs that each belong to one mode."""

    @abstractmethod
    def notes_for(self, owners: Ints, modes: int) -> Floats:
        """The notes that start each telling run in its owner's mode. Other runs have owner -1."""

    def finish(self, account: Any) -> A:
        """The account, made ready to forecast. This is spent only on those that are heard."""
        return cast(A, account)

    @cached_property
    def bases(self) -> list[Basis]:
        """The factors on their own scales and, if that is any different, on log scales."""
        own, logs = Features.of(self.space), Features.of(self.space, log=True)
        options = [own] if own.axes == logs.axes else [own, logs]
        return [Basis(features, len(self.space.factors)) for features in options]

    @cached_property
    def inputs(self) -> list[Inputs]:
        """The points on each basis."""
        return [basis(self.points) for basis in self.bases]

    def prior(self, modes: int = 1) -> Prior:
        """The prior for each of this many modes."""
        beliefs = self.beliefs if modes == 1 else self.mode_beliefs
        return prior_for(beliefs, len(self.space.factors))

    def merit(self, account: Account) -> float:
        """Its score less a toll, as tuning flatters an account with many weights to tune."""
        return account.score - self.ridge_toll * account.posteriors[0].kernel.ridges.size

    def digest(self, count: int) -> int:
        """A number that changes if the first `count` runs do, or their order, or the bases."""
        columns = [inputs.columns for inputs in self.inputs]
        record = np.column_stack([*columns, self.outcomes, np.arange(len(self.points))])
        return int(fingerprints(record[:count].round(9)).sum() >> np.uint64(1))
