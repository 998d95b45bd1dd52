"""A random regulatory network, and imperfect priors drawn from it."""

import numpy as np
import pandas as pd

from regprior.errors import InputError


def gene_names(count: int, regulators: int) -> pd.Index:
    """The regulators, then the other genes."""
    return pd.Index([f"TF{n + 1}" if n < regulators else f"G{n + 1 - regulators}" for n in range(count)])


def random_network(genes: int, regulators: int, inputs: float = 2.0, seed: int = 0) -> pd.DataFrame:
    """Signed, weighted edges with a few hubs. A gene has `inputs` regulators on average.

    A regulator is only regulated by earlier ones, so there is no cycle.
    """
    if not (1 <= regulators <= genes > 1 and inputs >= 1):
        raise InputError(
            f"There are {genes} genes, {regulators} regulators and {inputs} inputs a gene. "
            "Give at least 2 genes, of which 1 or more are regulators, and at least 1 input."
        )
    random = np.random.default_rng(seed)
    popularity = (np.arange(regulators) + 1 + regulators / 50) ** -0.7
    targets = np.repeat(np.arange(genes), 1 + random.poisson(inputs - 1, genes))
    sources = random.choice(regulators, len(targets), p=popularity / popularity.sum())
    names = gene_names(genes, regulators)
    edges = pd.DataFrame(
        {
            "regulator": names[sources],
            "target": names[targets],
            "weight": random.uniform(0.5, 1.5, len(targets)),
            "sign": random.choice([1, -1], len(targets), p=[0.7, 0.3]),
        }
    )
    return edges[sources < targets].drop_duplicates(["regulator", "target"], ignore_index=True)


def noisy_prior(truth: pd.DataFrame, known: float, false_per_true: float, seed: int = 0) -> pd.DataFrame:
    """The share `known` of the true edges, and false ones among the same regulators and targets."""
    random = np.random.default_rng(seed)
    pairs = truth[["regulator", "target"]]
    kept = pairs.sample(frac=known, random_state=random)
    wanted = round(false_per_true * len(kept))
    draws = pd.DataFrame({name: random.choice(pairs[name].unique(), 4 * wanted) for name in pairs})
    is_true = pd.MultiIndex.from_frame(draws).isin(pd.MultiIndex.from_frame(pairs))
    false = draws[~is_true & (draws["regulator"] != draws["target"])].drop_duplicates().head(wanted)
    return pd.concat([kept, false]).sort_values(["regulator", "target"], ignore_index=True)
