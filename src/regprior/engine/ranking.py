"""From score matrices to a table of edges, best first."""

import numpy as np
import pandas as pd

from regprior.data.arrays import Array
from regprior.data.problem import Problem
from regprior.data.scores import Scores


def ranked_edges(
    problem: Problem, scores: Scores, top: int | None = None, keep: Array | None = None, **columns: Array
) -> pd.DataFrame:
    """The `top` pairs that score above 0 and that `keep` allows. Further matrices become `columns`."""
    values = scores.values.ravel()
    chosen = np.flatnonzero(values > 0 if keep is None else (values > 0) & keep.ravel())
    if top is not None and top < len(chosen):
        chosen = chosen[values[chosen] >= np.partition(values[chosen], -top)[-top]]
    chosen = chosen[np.argsort(-values[chosen], kind="stable")[:top]]
    pairs = regulators, targets = np.unravel_index(chosen, scores.values.shape)
    if scores.probabilities is not None:
        columns = {"probability": scores.probabilities} | columns
    return pd.DataFrame(
        {
            "regulator": pd.Categorical.from_codes(regulators, problem.regulators),
            "target": pd.Categorical.from_codes(problem.targets[targets], problem.genes),
            "score": values[chosen],
            "sign": scores.signs[pairs],
            "in_prior": problem.listed[:, problem.targets].toarray()[pairs],
        }
        | {name: matrix[pairs] for name, matrix in columns.items()}
    )
