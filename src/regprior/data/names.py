"""The one rule by which names from different files are matched."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from regprior.data.arrays import Array


def locate(names: Iterable[str], among: Iterable[str]) -> Array:
    """Each name's position: the exact match, else the only one in another letter case, else -1."""
    exact = {name: position for position, name in enumerate(among)}
    folded: dict[str, int] = {}
    for name, position in exact.items():
        key = name.casefold()
        folded[key] = -1 if key in folded else position
    return np.array(
        [exact[name] if name in exact else folded.get(name.casefold(), -1) for name in names], int
    )


def overlap(names: Iterable[object], among: Iterable[object]) -> int:
    """How many distinct names the two share, whatever their letter case."""
    return len({str(name).casefold() for name in names} & {str(name).casefold() for name in among})


def name_index(names: Iterable[object]) -> pd.Index:
    """Names as plain text, whatever type held them; a missing one is empty."""
    return pd.Index(["" if pd.isna(name) else str(name).strip() for name in names], dtype=object)
