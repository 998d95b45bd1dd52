"""python -m benchmarks.accuracy [PATTERN]: the default method beside the peers, and its calibration."""

import json
import sys
from fnmatch import fnmatch

import pandas as pd

import regprior
from benchmarks.tasks import SHARED, TASKS, score_task, task_inputs

COLUMNS = {
    "svm": "svm",
    "Inferelator": "inferelator",
    "Other tools": "portia|scenic",
    "No expression": "hubs|prior",
}


def calibration(name, edges):
    """The held-out edges with a probability above 0.5: count, mean probability, precision and recall."""
    task = json.loads((TASKS / name / "task.json").read_text())
    held = (TASKS / name / task["scored"]).read_text().split()
    truth = pd.read_csv(TASKS / name / task["truth"], sep="\t", dtype=str)
    judged = edges["target"].isin(held) & edges["regulator"].isin(truth["regulator"])
    confident, truth = (
        edges[judged & (edges["probability"] > 0.5)],
        truth.query("target in @held and regulator != target"),
    )
    hits = len(confident.merge(truth))
    shares = confident["probability"].mean(), hits / max(len(confident), 1), hits / len(truth)
    return f"| {name} | {len(confident)} | " + " | ".join(f"{share:.2f}" for share in shares) + " |"


def main(pattern="*"):
    peers, calibrations = pd.read_csv(SHARED / "bench" / "peers.tsv", sep="\t"), []
    print("| Task | fusion |", " | ".join(COLUMNS), f"|\n{'|---' * (2 + len(COLUMNS))}|")
    for name in sorted(path.name for path in TASKS.iterdir() if fnmatch(path.name, pattern)):
        edges = regprior.infer(**task_inputs(name), top="all").edges
        rivals = (
            peers[(peers["task"] == name) & peers["peer"].str.contains(key)] for key in COLUMNS.values()
        )
        results = [score_task(name, edges), *(each[["aupr", "regulator_aupr"]].max() for each in rivals)]
        cells = (
            " / ".join(f"{each[key]:.3f}" for key in ("aupr", "regulator_aupr") if each[key] > 0)
            for each in results
        )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
        if "genes" in name or "operons" in name:
            calibrations.append(calibration(name, edges))
    print(
        "\n| Task | Edges | Mean probability | True share | Recall |\n|---|---|---|---|---|",
        *calibrations,
        sep="\n",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
