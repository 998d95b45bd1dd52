"""A permutation false-discovery rate for any method."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse

from regprior.data.arrays import Array
from regprior.data.problem import Problem
from regprior.data.scores import Scores


def shuffled(problem: Problem, seed: int, permutation: int) -> Problem:
    """The problem with each gene's values in an order of its own, and the priors intact.

    One order for all targets would not do: activities estimated from them would move with them.
    """
    random = np.random.default_rng([seed, permutation, len(problem.genes)])
    if not sparse.issparse(problem.expression):
        return replace(problem, expression=np.asfortranarray(random.permuted(problem.expression, axis=0)))
    values = problem.expression.copy()
    for start, end in zip(values.indptr[:-1], values.indptr[1:], strict=True):
        values.indices[start:end] = random.choice(values.shape[0], end - start, replace=False)
    values.has_sorted_indices = False
    values.sort_indices()
    return replace(problem, expression=values)


def false_discovery_rates(problem: Problem, observed: Scores, nulls: Iterable[Scores]) -> Array:
    """For each pair, the lowest estimated rate of any cut that keeps it.

    Pairs in and outside the priors are judged apart, because a prior lifts its edges on noise too.
    """

    def strengths(scores: Scores) -> Array:
        return scores.values if scores.strengths is None else scores.strengths

    listed = problem.listed[:, problem.targets].toarray()
    real = strengths(observed)
    strata = [np.flatnonzero(stratum & (real > 0)) for stratum in (listed, ~listed)]
    strata = [pairs[np.argsort(real.flat[pairs])] for pairs in strata]

    def reaching(ascending: Array, cuts: Array) -> Array:
        return len(ascending) - np.searchsorted(ascending, cuts)

    exceeding, count = [np.zeros(len(pairs)) for pairs in strata], 0
    for null in nulls:
        count += 1
        for total, pairs, stratum in zip(exceeding, strata, (listed, ~listed), strict=True):
            total += reaching(np.sort(strengths(null)[stratum]), real.flat[pairs])
    rates = np.ones(real.shape, np.float32)
    for total, pairs in zip(exceeding, strata, strict=True):
        # The added one keeps a lucky top edge from getting a rate of zero.
        estimates = (total + 1) / count / reaching(real.flat[pairs], real.flat[pairs])
        rates.flat[pairs] = np.minimum.accumulate(np.minimum(estimates, 1))
    return rates
