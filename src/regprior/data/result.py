"""An inferred network."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Result:
    """The contents of a run folder."""

    # Best first: regulator, target, score, sign, in_prior and, where computed, probability and fdr.
    edges: pd.DataFrame
    activities: pd.DataFrame  # samples by regulators, ready for `AnnData.obsm`
    genes: pd.Index  # every gene that informed the fit
    record: dict[str, Any]  # run.json
