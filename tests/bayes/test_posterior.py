import numpy as np
import pandas as pd
import pytest
from scipy import stats

from regprior.bayes.mixture import StudentMixture
from regprior.bayes.posterior import Posterior
from regprior.bayes.priors import Recipe, make_recipe
from regprior.bayes.summary import summarise
from tests.reference.regression import DensePosterior

EDGES = pd.DataFrame({"regulator": ["0", "y", "1"], "target": ["y", "1", "2"], "sign": [1, -1, 1]})


def study(samples, columns):
    generator = np.random.default_rng(samples)
    x = generator.normal(3, 1, (samples + 4, columns)) * generator.uniform(0.2, 5, columns)
    y = x[:, 2] / x[:, 2].std() + generator.normal(0, 0.7, len(x))
    summary = summarise(x[4:], y[4:])
    prior = make_recipe(pd.RangeIndex(columns).astype(str), "y", network=EDGES).prior(summary)
    return x, y, prior, Posterior(summary, prior)


@pytest.mark.parametrize(("samples", "columns"), [(8, 14), (30, 5), (7, 6)])
def test_equals_one_dense_update_per_hypothesis(samples, columns):
    x, y, prior, posterior = study(samples, columns)
    dense = DensePosterior(x[4:], y[4:], prior)
    assert posterior.log_evidence == pytest.approx(dense.log_evidence)
    for mean, found, expected in (
        (posterior.predict(x[:4]), posterior.predictive(x[:4]), map(dense.predictive, x[:4])),
        (posterior.coefficients, posterior.coefficient_distribution(), map(dense.along, np.eye(columns))),
    ):
        lower, upper = found.interval(0.9)
        for row, parts in enumerate(expected):
            assert (mean[row], found.deviation[row]) == pytest.approx(dense.moments(parts))
            assert found.mean[row] == pytest.approx(mean[row])
            # Minor spikes are pooled, so the interval is close and not exact.
            assert dense.weights @ (parts.cdf(upper[row]) - parts.cdf(lower[row])) == pytest.approx(
                0.9, abs=0.01
            )


@pytest.mark.parametrize("name", ["ridge", "zellner"])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_predictive_density_is_the_ratio_of_evidences(name, fit_intercept):
    x, y, _, _ = study(12, 5)
    summary = summarise(x[1:], y[1:])
    prior = Recipe(name, fit_intercept).prior(summary)
    before, after = Posterior(summary, prior), Posterior(summarise(x, y), prior)
    density = before.predictive(x[:1]).density(y[:1])
    assert np.log(density[0]) == pytest.approx(after.log_evidence - before.log_evidence)


@pytest.mark.parametrize("freedom", [1, 3, 50, np.inf])
def test_quantiles_invert_a_mixture_with_distant_modes(freedom):
    generator = np.random.default_rng(0)
    weights, locations = generator.dirichlet(np.ones(4), 50), generator.normal(0, 20, (50, 4))
    mixture = StudentMixture(weights, locations, np.exp(generator.normal(0, 2, (50, 4))), freedom)
    for share in (0.005, 0.5, 0.95):
        below = stats.t.cdf(mixture.quantile(share)[:, None], freedom, locations, mixture.scales)
        np.testing.assert_allclose((weights * below).sum(axis=1), share, atol=1e-8)
