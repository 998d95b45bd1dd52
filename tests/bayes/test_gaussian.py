import numpy as np
import pandas as pd
import pytest

from regprior.bayes.gaussian import GaussianNetwork, colon_cancer, random_stable_network
from regprior.errors import InputError


@pytest.mark.parametrize("size", [2, 5, 40])
def test_steady_state_is_the_limit_of_the_dynamics(size):
    model, covariance = random_stable_network(size, size), np.zeros((size, size))
    for _ in range(1000):
        covariance = model.weights @ covariance @ model.weights.T + model.noise
    np.testing.assert_allclose(model.covariance, covariance, atol=1e-8)


def test_samples_of_a_cycle_satisfy_its_equations():
    model = GaussianNetwork(["a", "b"], [[0, -1.5], [0.9, 0]], [1, 0.5], [2, -1])
    rows = model.sample(20_000, 0).to_numpy()
    noise = rows - rows @ model.weights.T
    np.testing.assert_allclose(noise.mean(axis=0), [2, -1], atol=0.03)
    np.testing.assert_allclose(np.cov(noise.T), model.noise, atol=0.03)


@pytest.mark.parametrize("dynamic", [False, True])
def test_any_edge_list_is_stable_and_keeps_its_signs(dynamic):
    ends = np.random.default_rng(0).choice(list("abcdefgh"), (40, 2))
    model = GaussianNetwork.from_edges(pd.DataFrame(ends, columns=["regulator", "target"]), dynamic)
    assert np.abs(np.linalg.eigvals(model.weights)).max() < 0.95
    chain = pd.DataFrame({"regulator": ["a", "b"], "target": ["b", "c"], "sign": [-1, 1]})
    covariance = GaussianNetwork.from_edges(chain, dynamic).covariance
    assert covariance.loc["a", "b"] < -0.1 and covariance.loc["b", "c"] > 0.1


def test_colon_model_has_the_papers_moments():
    model = colon_cancer()
    assert 1 / np.linalg.inv(model.covariance)[-1, -1] == pytest.approx(0.2)
    assert model.covariance.loc["EGF", ["EGF", "IL6"]].tolist() == pytest.approx([2, 0.4])
    assert model.mean["Ras"] == pytest.approx(-0.3) and len(model.network.edges) == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [[0, 2], [-1, 0]], "dynamic": True}, "unstable"),
        ({"weights": [[0, 2], [0.5, 0]]}, "no solution"),
        ({"weights": np.zeros((2, 2)), "noise": [[1, 2], [2, 1]]}, "not positive definite"),
        ({"weights": np.zeros((3, 3))}, "2-by-2"),
    ],
)
def test_impossible_models_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        GaussianNetwork(["a", "b"], **options)
