"""Whether the data can tell a prior's edges from other pairs at all."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regprior.data.arrays import Array

# The effect sizes of useful priors, in standard deviations: a log-normal spread, as equally likely values.
_USEFUL_EFFECTS = 0.5 * np.exp(special.ndtri(np.linspace(0.005, 0.995, 100)))


@dataclass(frozen=True, eq=False)
class Support:
    """How far the listed edges stand out among their regulators' pairs, in standard deviations."""

    edges: Array
    effect: float
    error: float

    @property
    def credence(self) -> float:
        """The probability, from even odds, that the prior is useful rather than random."""
        effects = _USEFUL_EFFECTS / self.error
        log_ratios = effects * self.effect / self.error - effects**2 / 2
        return float(special.expit(special.logsumexp(log_ratios) - np.log(len(effects))))

    def slope(self, covariate: Array, expected: float) -> float:
        """The rise in log-odds for each unit of a standardised `covariate` of the listed edges.

        Only true edges stand out, so the effect at each level is proportional to the precision there.
        """
        precision = (max(self.effect, 0) / self.error / max(self.edges.std(), 1)) ** 2
        measured = np.mean(covariate * self.edges) / max(self.effect, 1e-6)
        return float((precision * measured + 4 * expected) / (precision + 4))


def measure_support(matrices: list[Array], listed: Array) -> Support:
    """Rows and columns are centred, so that neither hub regulators nor popular genes can pass for support."""

    def standard(matrix: Array) -> Array:
        matrix = matrix - matrix.mean(axis=1, keepdims=True)
        matrix /= np.maximum(matrix.std(axis=1, keepdims=True), 1e-6)
        return matrix - matrix.sum(axis=0) / (len(matrix) + 3)

    edges = standard(sum(map(standard, matrices), np.zeros(listed.shape, np.float32)))[listed]
    # Two targets of one regulator each predict the other, which doubles the variance of the mean.
    return Support(edges, float(edges.mean()), (2 / len(edges)) ** 0.5)
