"""The methods by name."""

from dataclasses import fields
from typing import Any

from regprior.errors import InputError
from regprior.methods.base import Method
from regprior.methods.bbsr import Bbsr
from regprior.methods.boost import Boost
from regprior.methods.clr import Clr
from regprior.methods.elastic_net import ElasticNet
from regprior.methods.fusion.method import Fusion
from regprior.methods.genie3 import Genie3
from regprior.methods.irafnet import IRafNet

_CLASSES: tuple[type[Method], ...] = (Fusion, Bbsr, ElasticNet, Genie3, IRafNet, Boost, Clr)
METHODS = {method.name: method for method in _CLASSES}
DEFAULT_METHOD = Fusion.name


def methods_with(parameter: str) -> list[str]:
    """The names of the methods that have this parameter."""
    return [name for name, method in METHODS.items() if parameter in {item.name for item in fields(method)}]


def make_method(name: str, **parameters: Any) -> Method:
    """The named method. A parameter that it lacks is an error, since ignoring one would mislead."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    for parameter in parameters:
        if name not in (owners := methods_with(parameter)):
            remedy = f"Leave it out, or use {' or '.join(owners)}." if owners else "Check its spelling."
            raise InputError(f"{name} has no option {parameter!r}. {remedy}")
    return METHODS[name](**parameters)
