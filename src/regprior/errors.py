"""The errors that users see as one message, without a traceback."""

from collections.abc import Iterable
from numbers import Integral
from os import PathLike


class RegpriorError(Exception):
    """A run cannot go on. The message names the cause and the remedy."""


class InputError(RegpriorError, ValueError):
    """A file, table or option cannot be used as given."""


def some(names: Iterable[object], limit: int = 4) -> str:
    """Quote the first few names for a message."""
    listed = list(names)
    shown = ", ".join(repr(str(name)) for name in listed[:limit])
    return f"{shown} and {len(listed) - limit:,} more" if len(listed) > limit else shown


def require_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed is {seed!r}; give a whole number from 0 up.")


def label_of(source: object, otherwise: str) -> str:
    """What a message calls an input: its path, if it has one."""
    return str(source) if isinstance(source, str | PathLike) else otherwise
