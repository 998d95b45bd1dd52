"""Network inference on simulated data with a known answer."""

from pathlib import Path

import pandas as pd

from regprior.api.infer import infer
from regprior.api.score import score
from regprior.io.writing import write_names, write_table
from regprior.simulate import noisy_prior, simulate_bulk


def demo_inference(folder: Path | None = None, seed: int = 0) -> dict[str, float]:
    """The AUPR of each way to rank. The prior has half of the true edges and as many false ones.

    `folder` receives the inputs, the truth and the run.
    """
    simulation = simulate_bulk(seed=seed)
    prior = noisy_prior(simulation.truth, known=0.5, false_per_true=1, seed=seed)
    if folder:
        write_table(simulation.expression.T.rename_axis("gene").reset_index(), folder / "expression.tsv")
        write_names(simulation.regulators, folder / "regulators.txt")
        write_table(prior, folder / "prior.tsv")
        write_table(simulation.truth, folder / "truth.tsv")
    inputs = {"expression": simulation.expression, "regulators": simulation.regulators, "seed": seed}
    rankings: dict[str, pd.DataFrame] = {
        "expression and prior": infer(**inputs, prior=prior, output=folder and folder / "run").edges,
        "expression alone": infer(**inputs).edges,
        "prior alone": prior.assign(score=1.0),
    }
    figures = {name: score(edges, simulation.truth) for name, edges in rankings.items()}
    return {name: each["aupr"] for name, each in figures.items()} | {
        "chance": figures["prior alone"]["chance"]
    }
