"""Mixed context likelihood of relatedness."""

from dataclasses import dataclass

import numpy as np

from regprior.data.arrays import Array, Matrix
from regprior.methods.base import parameter
from regprior.methods.linear import BOOTSTRAPS, LinearMethod, Resample


@dataclass(frozen=True)
class Clr(LinearMethod):
    """Mutual information that stands out for both the target and the regulator; signed by covariance."""

    bootstraps: int = parameter(0, BOOTSTRAPS, low=0)  # copies of a row inflate mutual information

    name = "clr"
    seconds_per_target = 2e-5

    def score(self, state: Resample, targets: Array, values: Matrix, related: Array) -> tuple[Array, Array]:
        return np.maximum(related, 0), np.sign(state.grams[0].covariances(values))
