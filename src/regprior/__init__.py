"""Regression that uses what is already known about a network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regprior.api.check import check as check
    from regprior.api.compare_regression import compare_regression as compare_regression
    from regprior.api.evidence import interaction_evidence as interaction_evidence
    from regprior.api.evidence import knockout_evidence as knockout_evidence
    from regprior.api.evidence import time_series_evidence as time_series_evidence
    from regprior.api.explain import explain as explain
    from regprior.api.export import export as export
    from regprior.api.infer import infer as infer
    from regprior.api.regress import fit_regression as fit_regression
    from regprior.api.regress import predict_regression as predict_regression
    from regprior.api.score import score as score
    from regprior.api.validate import validate as validate
    from regprior.bayes.estimator import OptimalBayesianRegressor as OptimalBayesianRegressor
    from regprior.data.result import Result as Result
    from regprior.errors import InputError as InputError
    from regprior.errors import RegpriorError as RegpriorError
    from regprior.io.run import read_run as read_run
    from regprior.report import plot as plot

# Loaded on first use, so that `import regprior` and `regprior --help` stay instant.
_HOMES = {
    "check": "api.check",
    "explain": "api.explain",
    "export": "api.export",
    "infer": "api.infer",
    "score": "api.score",
    "validate": "api.validate",
    "interaction_evidence": "api.evidence",
    "knockout_evidence": "api.evidence",
    "time_series_evidence": "api.evidence",
    "fit_regression": "api.regress",
    "predict_regression": "api.regress",
    "compare_regression": "api.compare_regression",
    "OptimalBayesianRegressor": "bayes.estimator",
    "read_run": "io.run",
    "Result": "data.result",
    "InputError": "errors",
    "RegpriorError": "errors",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("regprior")
    if name == "plot":
        return import_module("regprior.report.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'regprior' has no attribute {name!r}")
    return getattr(import_module(f"regprior.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "plot"])
