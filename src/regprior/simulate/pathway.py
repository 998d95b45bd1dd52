"""A small study with a known pathway, for trying out the regression."""

import numpy as np
import pandas as pd

_RESPONSE = "outcome"
_RESPONSE_REGULATORS = 3


def simulate_pathway(
    samples: int = 20, seed: int | np.random.Generator = 0, genes: int = 30
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The table with samples in rows, the pathway's signed edges without weights, and the response's name.

    The first fifth of the genes are free. Each later gene follows one or two earlier ones, and the
    response follows three genes, which explain 80% of its variance.
    """
    generator = np.random.default_rng(seed)
    names = [*(f"G{number + 1}" for number in range(genes)), _RESPONSE]
    loadings, edges = np.eye(genes + 1), []  # each node as a sum of independent noises
    for target in range(max(genes // 5, 2), genes + 1):
        count, explained = (_RESPONSE_REGULATORS, 0.8) if target == genes else (generator.integers(1, 3), 0.5)
        regulators = generator.choice(target, min(count, target), replace=False)
        signs = generator.choice([1, -1], len(regulators), p=[0.7, 0.3])
        signal = (signs * generator.uniform(0.5, 1.5, len(regulators))) @ loadings[regulators]
        loadings[target] *= np.sqrt(1 - explained)
        loadings[target] += np.sqrt(explained) * signal / np.linalg.norm(signal)
        edges += [
            (names[regulator], names[target], sign) for regulator, sign in zip(regulators, signs, strict=True)
        ]
    values = (
        generator.uniform(5, 10, genes + 1) + generator.standard_normal((samples, genes + 1)) @ loadings.T
    )
    index = pd.Index([f"S{number + 1}" for number in range(samples)], name="sample")
    table = pd.DataFrame(values.round(3), index, names)
    return table, pd.DataFrame(edges, columns=["regulator", "target", "sign"]), _RESPONSE
