"""The units of work. Blocks and seeds depend on the problem alone, never on who runs them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regprior.data.arrays import Array
from regprior.data.problem import Problem
from regprior.data.scores import Scores
from regprior.errors import RegpriorError, some
from regprior.methods.base import Method

_MOST_TARGETS = 64
_FEWEST_BLOCKS = 64  # enough to keep threads evenly busy
_MOST_SECONDS = 4.0  # what an interruption may lose, and how long Ctrl-C may wait
_ROWS, _TARGETS = range(2)  # the random streams of one resample


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive fitted genes, of which the first is number `start`."""

    start: int
    genes: Array
    names: list[str]
    seeds: Array


def bootstrap_rows(problem: Problem, seed: int, resample: int) -> Array:
    """Design rows drawn with replacement, ascending."""
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(resample, _ROWS)))
    return np.sort(random.integers(len(problem.design), size=len(problem.design)))


def split_into_blocks(problem: Problem, method: Method, seed: int, resample: int) -> list[Block]:
    """One resample's work. A gene's seed is the same whichever other genes are fitted."""
    genes = method.fitted_genes(problem)
    sequence = np.random.SeedSequence(seed, spawn_key=(resample, _TARGETS))
    seeds = sequence.generate_state(len(problem.genes), np.uint64)[genes]
    names = problem.genes[genes].tolist()
    fits = len(genes) * max(method.resamples, 1)
    affordable = _MOST_SECONDS * fits / max(method.cost(problem).cpu_seconds, 1e-9)
    size = max(1, int(min(_MOST_TARGETS, len(genes) / _FEWEST_BLOCKS, affordable)))
    parts = (slice(start, start + size) for start in range(0, len(genes), size))
    return [Block(part.start, genes[part], names[part], seeds[part]) for part in parts]


def fit_block(method: Method, state: Any, block: Block) -> Scores:
    """Fit a block, or stop the run with the name of the target that cannot be fitted."""

    def fit(part: slice) -> Scores:
        scores = method.fit(state, block.genes[part], block.seeds[part])
        if not np.isfinite(scores.values).all():
            raise FloatingPointError("a score is not a finite number")
        return scores

    try:
        return fit(slice(None))
    except Exception as error:
        culprits = block.names
        for position, name in enumerate(block.names):
            try:
                fit(slice(position, position + 1))
            except Exception:
                culprits = [name]
                break
        raise RegpriorError(
            f"{method.name} failed on the target {some(culprits)} ({type(error).__name__}: {error}). "
            "Remove it from the expression data or choose another method, and please report this."
        ) from error
