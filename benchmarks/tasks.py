"""The public data sets and the accuracy tasks defined on them."""

import json
import os
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("REGPRIOR_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
TASKS = SHARED / "bench" / "tasks"


def task_inputs(name: str) -> dict[str, Any]:
    """The keywords of `regprior.infer` for a task. The truth is not among them."""
    folder = TASKS / name
    task = json.loads((folder / "task.json").read_text())
    inputs: dict[str, Any] = {
        key: folder / task[key] for key in ("expression", "regulators", "samples") if key in task
    }
    return inputs | {"prior": [folder / prior for prior in task.get("prior", [])]}


def score_task(name: str, edges: pd.DataFrame) -> dict[str, float]:
    """Judge ranked edges with the benchmark's own scorer, which shares no code with regprior."""
    specification = spec_from_file_location("score", SHARED / "bench" / "score.py")
    scorer = module_from_spec(specification)
    specification.loader.exec_module(scorer)
    return scorer.score(TASKS / name, edges)
