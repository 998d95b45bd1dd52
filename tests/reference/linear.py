"""The linear methods, slowly, from their definitions and on the resampled rows themselves."""

from itertools import combinations

import numpy as np
from scipy.special import digamma
from scipy.stats import rankdata, zscore
from sklearn.metrics import mutual_info_score


def equal_width_bins(values):
    span = np.ptp(values, axis=0)
    return np.minimum(9, ((values - values.min(axis=0)) * (10 / np.where(span > 0, span, 1))).astype(int))


def mutual_information(responses, predictors, rows):
    left, right = equal_width_bins(responses)[rows], equal_width_bins(predictors)[rows]
    return np.array([[mutual_info_score(y, x) for x in right.T] for y in left.T])


def mixed_clr(responses, predictors, rows):
    """Responses by predictors; the predictors are the first genes."""
    lagged = mutual_information(responses, predictors, rows)
    background = mutual_information(predictors, predictors, rows)
    np.fill_diagonal(lagged, 0)
    np.fill_diagonal(background, 0)
    by_predictor = (lagged - background.mean(axis=0)) / background.std(axis=0)
    return np.hypot(np.maximum(zscore(lagged, axis=1), 0), np.maximum(by_predictor, 0))


def least_squares(x, y):
    slopes = np.linalg.lstsq(x, y)[0]
    return slopes, np.sum((y - x @ slopes) ** 2)


def expected_bic(x, y, g, subset):
    if not subset:
        return 0.0
    x, g, rows = x[:, subset], g[list(subset)], len(y)
    if np.linalg.matrix_rank(x, tol=1e-6) < len(subset):
        return np.inf
    slopes, residual = least_squares(x, y)
    scale = residual + np.sum((x @ (slopes / np.sqrt(1 + g))) ** 2)
    return rows * (np.log(scale / 2) - digamma(rows / 2)) + len(subset) * np.log(rows)


def best_subset(x, y, g):
    x, y, everyone = zscore(x, ddof=1), zscore(y, ddof=1), range(x.shape[1])
    sums = [sum(expected_bic(x, y, g, tuple({one, other})) for other in everyone) for one in everyone]
    kept = sorted(np.argsort(sums, kind="stable")[:10])
    subsets = (subset for size in range(len(kept) + 1) for subset in combinations(kept, size))
    return list(min(subsets, key=lambda subset: expected_bic(x, y, g, subset)))


def signed_confidences(x, y):
    x, y = x - x.mean(axis=0), y - y.mean()
    slopes, residual = least_squares(x, y)
    without = np.array([least_squares(np.delete(x, one, axis=1), y)[1] for one in range(x.shape[1])])
    return np.sign(slopes) * (1 - residual / without)


def combined_ranks(fits):
    """Scaled so that an edge that is 0 in every fit gets 0."""
    sums = sum(rankdata(fit).reshape(fit.shape) for fit in fits)
    never = sum((np.sum(fit == 0) + 1) / 2 for fit in fits)
    return (sums - never) / (len(fits) * fits[0].size - never)
