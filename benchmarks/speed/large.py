"""The default method on simulated counts of 20,000 genes, judged on genes that its prior leaves out."""

import tempfile
from pathlib import Path

import pandas as pd

import regprior
from benchmarks.timing import REGPRIOR, Timing, measure
from regprior.simulate import simulate_counts


def run():
    for cells in (10_000, 100_000):
        simulation = simulate_counts(cells, genes=20_000, regulators=1500, density=0.05, inputs=2.56)
        truth = simulation.truth[["regulator", "target"]]
        held = truth["target"].drop_duplicates().sample(frac=0.2, random_state=0)
        prior = truth[~truth["target"].isin(held)]
        with tempfile.TemporaryDirectory() as scratch:
            counts, edges, names, output = (
                Path(scratch, name) for name in ("x.h5ad", "prior.csv", "tfs.txt", "run")
            )
            simulation.expression.write_h5ad(counts)
            prior.to_csv(edges, index=False)
            names.write_text("\n".join(simulation.regulators))
            del simulation
            options = ("--regulators", names, "--prior", edges, "--top", 2_000_000, "--threads", 2)
            usage = measure(*REGPRIOR, "infer", counts, *options, "-o", output, threads=2)
            aupr = regprior.score(regprior.read_run(output, activities=False), truth, targets=held)["aupr"]
        hubs = prior["regulator"].value_counts().rename("score").reset_index().merge(held, how="cross")
        baseline = regprior.score(pd.DataFrame(hubs), truth, targets=held)["aupr"]
        yield Timing(
            f"fusion, {cells:,} cells, 1,500 regulators, {len(prior):,} prior edges, two threads",
            usage.seconds,
            peak_megabytes=usage.peak_megabytes,
            note=f"held-out AUPR {aupr:.3f}; hubs {baseline:.3f}",
        )
