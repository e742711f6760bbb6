"""Models by name. Each is imported only when it is asked for."""

from importlib import import_module

from peira.errors import PeiraError, suggest
from peira.models.learner import PerResponse
from peira.models.protocol import Model

_LEARNERS = {
    "auto": ("gp.learner", "GaussianProcessLearner"),
    "gp": ("gp.learner", "GaussianProcessLearner"),
    "network": ("network.learner", "CommitteeLearner"),
    "concepts": ("concepts", "ConceptLearner"),
}
MODEL_NAMES = tuple(_LEARNERS)


def model_from(choice: object) -> Model:
    """The model that a name, a scikit-learn estimator or the user's own model stands for."""
    if isinstance(choice, str):
        if choice not in _LEARNERS:
            raise PeiraError(f"There is no model {choice!r}. {suggest(choice, MODEL_NAMES)}")
        module, learner = _LEARNERS[choice]
        return PerResponse(getattr(import_module(f"peira.models.{module}"), learner)())
    if isinstance(choice, Model):
        return choice
    raise PeiraError("model must be a name, a scikit-learn estimator or an object with fit().")
