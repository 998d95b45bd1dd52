import numpy as np
import pytest
from sklearn.linear_model import Ridge, enet_path

from regprior.kernels.descent import descend

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(50, 8)) + RANDOM.normal(size=(50, 1))
Y = X[:, :3] @ [1, -1, 0.3] + RANDOM.normal(size=50)
X, Y = X - X.mean(axis=0), Y - Y.mean()
PENALTIES = np.geomspace(1, 0.01, 6)


def path_of(theta, mixing):
    path = np.empty((len(PENALTIES), X.shape[1]))
    descend(np.cov(np.column_stack([X, Y]).T, ddof=0), theta, PENALTIES, mixing, 1e-12, path)
    return path


@pytest.mark.parametrize("mixing", [0.1, 0.5, 1.0])
def test_agrees_with_scikit_learn_without_a_prior(mixing):
    expected = enet_path(X, Y, l1_ratio=mixing, alphas=PENALTIES, tol=1e-14)[1]
    assert path_of(np.ones(8), mixing) == pytest.approx(expected.T, abs=1e-6)


def test_no_mixing_is_ridge_whatever_theta_is():
    expected = [Ridge(penalty * len(Y)).fit(X, Y).coef_ for penalty in PENALTIES]
    assert path_of(np.linspace(0.1, 1, 8), 0.0) == pytest.approx(np.array(expected), abs=1e-8)


@pytest.mark.parametrize("mixing", [0.3, 1.0])
def test_optimality_conditions_hold_with_theta_on_the_l1_term(mixing):
    theta = np.tile([0.1, 1.0], 4)
    path = path_of(theta, mixing)
    pulls = (Y - path @ X.T) @ X / len(Y) - (1 - mixing) * PENALTIES[:, None] * path
    bounds, active = mixing * np.outer(PENALTIES, theta), path != 0
    assert active.any() and not active.all()
    assert pulls[active] == pytest.approx((bounds * np.sign(path))[active], abs=1e-9)
    assert (np.abs(pulls) <= bounds)[~active].all()
