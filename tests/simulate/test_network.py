import pandas as pd
import pytest

from regprior.errors import InputError
from regprior.simulate import noisy_prior, random_network
from regprior.simulate.network import gene_names


def pairs(edges):
    return pd.MultiIndex.from_frame(edges[["regulator", "target"]])


def test_the_network_is_seeded_and_acyclic_with_hubs():
    edges, names = random_network(2000, 50, inputs=3), gene_names(2000, 50)
    assert edges.equals(random_network(2000, 50, inputs=3))
    assert not edges.equals(random_network(2000, 50, inputs=3, seed=1))
    assert (names.get_indexer(edges["regulator"]) < names.get_indexer(edges["target"])).all()
    assert pairs(edges).is_unique and set(edges["sign"]) == {1, -1}
    assert len(edges) == pytest.approx(3 * 2000, rel=0.1)
    degrees = edges["regulator"].value_counts()
    assert degrees.max() > 4 * degrees.median()


@pytest.mark.parametrize("false_per_true", [0, 1, 10])
def test_a_noisy_prior_has_the_stated_make_up(false_per_true):
    truth = random_network(500, 40)
    prior = noisy_prior(truth, 0.5, false_per_true)
    true = pairs(prior).isin(pairs(truth))
    assert true.sum() == round(len(truth) / 2) and (~true).sum() == false_per_true * true.sum()
    assert pairs(prior).is_unique and (prior["regulator"] != prior["target"]).all()


@pytest.mark.parametrize("arguments", [(10, 0), (10, 11), (1, 1), (10, 2, 0.5)])
def test_an_impossible_network_is_refused(arguments):
    with pytest.raises(InputError, match="Give at least"):
        random_network(*arguments)
