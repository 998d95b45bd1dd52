import numpy as np
import pytest

from regprior.simulate.pathway import simulate_pathway


def test_the_response_follows_its_listed_regulators():
    table, edges, response = simulate_pathway(5000, seed=3)
    parents = edges[edges["target"] == response]
    centred = table - table.mean()
    slopes, (misfit,), *_ = np.linalg.lstsq(centred[parents["regulator"]], centred[response])
    assert np.sign(slopes).tolist() == parents["sign"].tolist()
    assert misfit / 5000 == pytest.approx(0.2, abs=0.02)
    assert table.equals(simulate_pathway(5000, seed=3)[0])
