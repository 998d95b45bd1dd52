"""How well methods recover the held-out part of a prior."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Validation:
    """The contents of a validation folder. `prior` is given, none or shuffled; `hubs` is a method."""

    table: pd.DataFrame  # method, prior, aupr, regulator_aupr, and the cut with the best F1 score
    curves: pd.DataFrame  # method, prior, cut, precision, recall
    record: dict[str, Any]  # validation.json; `holdout` has the unit, the folds, the counts and chance
