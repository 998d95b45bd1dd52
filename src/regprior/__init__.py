"""Regression that uses what is already known about a network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regprior.api.infer import infer as infer
    from regprior.bayes.estimator import OptimalBayesianRegressor as OptimalBayesianRegressor
    from regprior.errors import InputError as InputError
    from regprior.errors import RegpriorError as RegpriorError

# Loaded on first use, so that `import regprior` and `regprior --help` stay instant.
_HOMES = {
    "infer": "api.infer",
    "OptimalBayesianRegressor": "bayes.estimator",
    "InputError": "errors",
    "RegpriorError": "errors",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("regprior")
    if name not in _HOMES:
        raise AttributeError(f"module 'regprior' has no attribute {name!r}")
    return getattr(import_module(f"regprior.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
