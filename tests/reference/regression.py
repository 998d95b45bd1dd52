"""Bayesian regression from its definition: one dense update for every scale and spike."""

import numpy as np
from scipy import linalg, special, stats


def hypotheses(prior):
    """Every (probability, mean, covariance) that a prior holds."""
    for part in prior.components:
        covariance = np.diag(part.covariance) if part.covariance.ndim == 1 else part.covariance
        extras = [0] if part.spikes is None else [np.diag(row) for row in np.diag(part.spikes) if row.any()]
        for scale, weight in zip(part.scales, part.weights, strict=True):
            for extra in extras:
                yield weight / len(extras) / len(prior.components), part.mean, scale * (covariance + extra)


class DensePosterior:
    """For a flat intercept and p(σ²) ∝ 1/σ²."""

    def __init__(self, x, y, prior):
        self.x, self.y, self.freedom = x, y, len(y) - 1
        design, target = linalg.helmert(len(y)) @ x, linalg.helmert(len(y)) @ y
        logs, self.means, self.scatters, self.noises = [], [], [], []
        for weight, mean, covariance in hypotheses(prior):
            marginal = np.eye(self.freedom) + design @ covariance @ design.T
            gain, residual = covariance @ design.T @ np.linalg.inv(marginal), target - design @ mean
            misfit = residual @ np.linalg.solve(marginal, residual)
            logs.append(
                np.log(weight / np.sqrt(len(y) * np.linalg.det(marginal)))
                + special.gammaln(self.freedom / 2)
                - self.freedom / 2 * np.log(np.pi * misfit)
            )
            self.means.append(mean + gain @ residual)
            self.scatters.append(covariance - gain @ design @ covariance)
            self.noises.append(misfit / self.freedom)
        self.log_evidence, self.weights = special.logsumexp(logs), special.softmax(logs)

    def along(self, row, noise=0.0, offset=0.0):
        """The t distribution of offset + row·β + noise under each hypothesis."""
        squares = np.array(self.noises) * (noise + np.array(self.scatters) @ row @ row)
        return stats.t(self.freedom, offset + np.array(self.means) @ row, np.sqrt(squares))

    def predictive(self, row):
        return self.along(row - self.x.mean(axis=0), 1 + 1 / len(self.y), self.y.mean())

    def moments(self, parts):
        mean = self.weights @ parts.mean()
        return mean, np.sqrt(self.weights @ (parts.var() + (parts.mean() - mean) ** 2))


def wishart_evidence(rows, scatter, freedom, mean, weight):
    """The log evidence of Gaussian rows under a normal-inverse-Wishart, one predictive density at a time."""
    total = 0.0
    for row in rows:
        degrees = freedom - len(row) + 1
        total += stats.multivariate_t(mean, scatter * (weight + 1) / (weight * degrees), degrees).logpdf(row)
        scatter = scatter + weight / (weight + 1) * np.outer(row - mean, row - mean)
        mean, weight, freedom = (weight * mean + row) / (weight + 1), weight + 1, freedom + 1
    return total
