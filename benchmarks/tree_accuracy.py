"""Print the AUPR of the tree methods, at their defaults, on the tasks named as arguments."""

import sys

import regprior
from benchmarks.tasks import TASKS, score_task, task_inputs

METHODS = ("genie3", "irafnet", "boost")

if __name__ == "__main__":
    print("task", *METHODS, sep="\t")
    for task in sys.argv[1:]:
        inputs = task_inputs(task) | {"targets": TASKS / task / "scored.txt"}
        results = (
            regprior.infer(**inputs, method=method, top="all", progress=False)
            if inputs["prior"] or method != "irafnet"
            else None
            for method in METHODS
        )
        print(
            task, *(score_task(task, result.edges)["aupr"] if result else "" for result in results), sep="\t"
        )
