"""A user's model that is surer, or less sure, than it has any right to be."""

from dataclasses import dataclass, replace

from peira.models.catalogue import model_from


@dataclass(frozen=True)
class Miscalibrated:
    """The Gaussian process with its log odds multiplied, and its spreads divided, by `boldness`."""

    boldness: float
    fitted: object = None
    name = "miscalibrated"

    def fit(self, space, evidence, memory, rng):
        return replace(self, fitted=model_from("gp").fit(space, evidence, memory, rng))

    @property
    def memory(self):
        return self.fitted.memory

    def predict(self, points):
        said = self.fitted.predict(points)
        numbers = {
            name: replace(each, std=each.std / self.boldness, p_within=self._bent(each.p_within))
            for name, each in said.numbers.items()
        }
        labels = {}
        for name, each in said.labels.items():
            bent = each.probabilities**self.boldness
            bent /= bent.sum(axis=1, keepdims=True)
            labels[name] = replace(each, probabilities=bent, p_within=self._bent(each.p_within))
        return replace(said, numbers=numbers, labels=labels)

    def _bent(self, chance):
        return chance**self.boldness / (chance**self.boldness + (1 - chance) ** self.boldness)
