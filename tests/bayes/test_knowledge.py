import itertools

import numpy as np
import pandas as pd

from regprior.bayes.priors import make_recipe


def test_neighbours_count_once_whatever_the_direction_and_hubs_count_less():
    rows = [
        ("a", "y", 1),
        ("y", "a", 1),
        ("y", "y", 1),
        ("y", "b", -1),
        ("b", "c", 1),
        ("b", "unmeasured", 1),
    ]
    edges = pd.DataFrame(rows, columns=["regulator", "target", "sign"])
    found = make_recipe(pd.Index(list("abcd")), "y", network=edges).neighbours
    np.testing.assert_allclose(found.closeness, [1, 1 / 3, 0, 0])
    np.testing.assert_allclose(found.pull, [2**-0.5, -(6**-0.5), 0, 0])
    assert found.members.tolist() == [True, True, True, False]


def test_a_run_that_lists_every_pair_is_cut_but_keeps_the_responses_best_edges(tmp_path):
    genes = [f"G{number}" for number in range(9)]
    pairs = [*itertools.permutations(genes, 2), *((gene, "y") for gene in genes)]
    edges = pd.DataFrame(pairs, columns=["regulator", "target"])
    edges.assign(score=np.linspace(1, 0.1, len(edges))).to_csv(tmp_path / "edges.tsv", sep="\t", index=False)
    (tmp_path / "run.json").write_text("{}")
    for source in (tmp_path, tmp_path / "edges.tsv"):
        recipe = make_recipe(pd.Index(genes), "y", network=source)
        assert len(recipe.network.edges) == 2 * 10 + 3
        assert np.flatnonzero(recipe.neighbours.closeness).tolist() == [0, 1, 2]
