"""AUPR of the linear methods at their defaults: python -m benchmarks.linear_accuracy [TASK...]."""

import sys

import pandas as pd

import regprior
from benchmarks.tasks import TASKS, score_task, task_inputs

DEFAULT_TASKS = [
    *(f"bsubtilis-{split}-{number}" for split in ("genes", "operons") for number in (0, 1)),
    *(f"dream4-{number}-noise-1" for number in (1, 2, 3)),
    "dream5-ecoli-genes",
    "bsubtilis-random-prior",
]


def accuracy(task):
    inputs = task_inputs(task) | {"targets": TASKS / task / "scored.txt", "top": "all"}
    row = {}
    for method in ("clr", "bbsr", "elastic-net"):
        for label, prior in ((method, inputs["prior"]), (f"{method}, no prior", [])):
            result = regprior.infer(**inputs | {"prior": prior}, method=method, threads=1)
            row[label] = score_task(task, result.edges)["aupr"]
    return row


if __name__ == "__main__":
    print(
        pd.DataFrame({task: accuracy(task) for task in sys.argv[1:] or DEFAULT_TASKS}).T.round(3).to_string()
    )
