"""Models by name. Each is imported only when it is asked for."""

from importlib import import_module

from peira.errors import PeiraError, suggest
from peira.models.learner import Learner, PerResponse
from peira.models.protocol import Model

_LEARNERS = {
    "auto": ("auto", "AutoLearner"),
    "gp": ("gp.learner", "GaussianProcessLearner"),
    "network": ("network.learner", "CommitteeLearner"),
    "concepts": ("concepts", "ConceptLearner"),
}
MODEL_NAMES = tuple(_LEARNERS)


def learner_named(name: str) -> Learner:
    """The learner behind a model's name."""
    if name not in _LEARNERS:
        raise PeiraError(f"There is no model {name!r}. {suggest(name, MODEL_NAMES)}")
    module, attribute = _LEARNERS[name]
    learner: Learner = getattr(import_module(f"peira.models.{module}"), attribute)()
    return learner


def model_from(choice: object) -> Model:
    """The model that a name, a scikit-learn estimator or the user's own model stands for."""
    if isinstance(choice, str):
        return PerResponse(learner_named(choice))
    if hasattr(choice, "get_params"):
        from peira.models.estimators import EstimatorLearner

        return PerResponse(EstimatorLearner(choice))
    if isinstance(choice, Model):
        return choice
    raise PeiraError("model must be a name, a scikit-learn estimator or an object with fit().")
