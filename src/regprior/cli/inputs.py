"""The input options that several commands share, and the summary of what was read."""

import argparse
from typing import Any

from regprior.errors import some

INPUT_OPTIONS: dict[str, dict[str, Any]] = {
    "regulators": {
        "metavar": "FILE",
        "help": "candidate regulators, one per line (default: the priors', else all genes)",
    },
    "prior": {
        "metavar": "FILE",
        "action": "append",
        "help": "known edges as a list, a matrix or a run folder; may be repeated",
    },
    "samples": {"metavar": "FILE", "help": "sample table with time series and perturbations"},
    "targets": {"metavar": "FILE", "help": "rank only these genes; all genes still inform the fit"},
    "id_map": {"metavar": "FILE", "help": "two columns: an identifier and the name to use for it"},
    "genes_in": {
        "choices": ("rows", "columns"),
        "help": "where the genes are (default: where known names are found)",
    },
    "layer": {
        "metavar": "NAME",
        "help": "matrix of an h5ad or loom: X, raw or a layer (default: X, unless scaled)",
    },
    "gene_column": {
        "metavar": "NAME",
        "help": "column that names the genes (default: where known names are found)",
    },
    "normalise": {
        "choices": ("auto", "counts", "log", "none"),
        "default": "auto",
        "help": "counts: to equal depth, then log; log: log only (default: chosen from the values)",
    },
    "min_cells": {
        "metavar": "N",
        "type": int,
        "help": "drop genes seen in fewer samples (default: 1%% of them)",
    },
    "tau": {
        "metavar": "TIME",
        "type": float,
        "help": "time constant of expression (default: from the median time step)",
    },
    "min_gap": {"metavar": "TIME", "type": float, "help": "shortest time between paired samples"},
    "max_gap": {"metavar": "TIME", "type": float, "help": "longest time between paired samples"},
}


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """Add EXPRESSION and an option for each keyword of `load_problem`."""
    parser.add_argument(
        "expression", metavar="EXPRESSION", help="table (text or xlsx), h5ad, loom, or 10x folder or file"
    )
    group = parser.add_argument_group("inputs")
    for name, settings in INPUT_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **settings)


def input_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `load_problem`, apart from `arguments.expression`."""
    return {name: getattr(arguments, name) for name in INPUT_OPTIONS}


def print_summary(record: dict[str, Any]) -> None:
    """Say what was read, what was changed and what was dropped."""
    shape = record["shape"]
    parts = ("genes", "samples", "regulators", "time_pairs", "perturbed_samples")
    print(
        "Read "
        + ", ".join(f"{shape[part]:,} {part.replace('_', ' ')}" for part in parts if shape.get(part))
        + "."
    )
    for prior in record["priors"]:
        print(
            f"Prior {prior['name']!r}: {prior['edges_read']:,} edges read, {prior['edges_used']:,} used, "
            f"from {prior['regulators']:,} regulators to {prior['targets']:,} targets."
        )
    for note in record["notes"]:
        print(note)
    for entry in record["dropped"]:
        count, examples = len(entry["names"]), some(entry["names"], 3)
        print(f"Dropped {count:,} {entry['kind']}{'s' * (count > 1)} ({entry['reason']}): {examples}.")
