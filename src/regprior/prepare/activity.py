"""Regulator activities, read from the expression of each regulator's prior targets."""

import numpy as np
from scipy import linalg, sparse

from regprior.data.arrays import Array
from regprior.data.problem import Problem
from regprior.prepare.design import regulator_expression
from regprior.prepare.matrix import column_blocks, column_moments, dense
from regprior.prepare.strength import prior_signs, prior_strengths

RIDGE = 1.0


def estimate_activities(problem: Problem) -> Array:
    """Samples by regulators, float32: from the priors where a regulator has targets, else its expression."""
    strengths = prior_strengths(problem)
    loadings = (strengths - 2 * strengths * (prior_signs(problem) < 0)).tocsr()
    covered = np.flatnonzero(np.diff(loadings.indptr))
    activities = dense(regulator_expression(problem))
    if not len(covered):
        return activities
    loadings = loadings[covered]
    means, deviations = column_moments(problem.expression)
    scaled = (loadings @ sparse.diags_array(1 / deviations)).T.tocsc().astype(np.float32)
    for block in column_blocks(activities[:, : len(covered)]):
        part = scaled[:, block]
        activities[:, covered[block]] = dense(problem.expression @ part) - means @ part
    unmixing = linalg.inv(dense(loadings @ loadings.T) + RIDGE * np.eye(len(covered))).astype(np.float32)
    for block in column_blocks(activities.T):
        activities[block, covered] = activities[block, covered] @ unmixing
    return activities
