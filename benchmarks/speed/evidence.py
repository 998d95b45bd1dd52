"""Yeast interactions, time series and knockouts into priors for 535 regulators, as whole processes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tasks import DATA
from benchmarks.timing import REGPRIOR, Timing, measure

YEAST = DATA / "yeast-strains"
CASES = {
    "160,000 interactions": ("interactions", YEAST / "interactions.tsv.gz"),
    "68 time pairs": (
        "time-series",
        YEAST / "cell_cycle.tsv.gz",
        "--samples",
        YEAST / "cell_cycle_samples.tsv",
    ),
    "10,000 knockout effects": ("knockouts", "--effects", YEAST / "knockouts.tsv"),
}


def run() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        for case, words in CASES.items():
            output = Path(scratch, f"{words[0]}.tsv")
            usage = measure(
                *REGPRIOR, "evidence", *words, "--regulators", YEAST / "regulators.txt", "-o", output
            )
            yield Timing(f"evidence from {case}", usage.seconds, peak_megabytes=usage.peak_megabytes)
