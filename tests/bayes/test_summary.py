import numpy as np
import pytest

from regprior.bayes.summary import deviations, summarise


def test_a_tall_table_summarised_in_batches_keeps_its_scatter():
    values = 100 + np.random.default_rng(0).standard_normal((5000, 4))
    values[:, 1] = 0.1
    summary = summarise(values[:, :-1], values[:, -1])
    assert summary.count == 5000 and summary.mean == pytest.approx(values.mean(axis=0))
    assert summary.root.T @ summary.root == pytest.approx(4999 * np.cov(values.T), abs=1e-7)
    assert deviations(summary)[1] == 0
