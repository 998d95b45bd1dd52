"""Runs a method's steps over resamples and blocks, and puts the pieces together in a fixed order."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)
from threadpoolctl import threadpool_limits

from regprior.data.problem import Problem
from regprior.data.scores import Scores
from regprior.engine.blocks import Block, bootstrap_rows, split_into_blocks
from regprior.engine.checkpoint import Checkpoint
from regprior.engine.cluster import fit_on_cluster
from regprior.engine.pool import fit_on_threads
from regprior.engine.progress import tracked
from regprior.methods.base import Method


def run_method(
    problem: Problem,
    method: Method,
    seed: int = 0,
    threads: int = 1,
    client: Any = None,
    checkpoints: Path | None = None,
    label: str | None = None,
) -> Scores:
    """Score every regulator against `problem.targets`. The seed alone decides the result."""
    fit_blocks = partial(fit_on_threads, threads) if client is None else partial(fit_on_cluster, client)
    checkpoint = Checkpoint(checkpoints, problem, method, seed) if checkpoints else None
    width = len(method.fitted_genes(problem))
    resamples = range(max(method.resamples, 1))

    def fits(advance: Callable[[int], None]) -> Iterator[Scores]:
        prepared = cache(partial(method.prepare, problem))

        def blocks_of(resample: int) -> Iterator[tuple[Block, Scores]]:
            missing = []
            for block in split_into_blocks(problem, method, seed, resample):
                if checkpoint and (saved := checkpoint.load(resample, block)):
                    yield block, saved
                else:
                    missing.append(block)
            if not missing:
                return
            state = prepared()
            if method.resamples:
                state = method.resample(state, bootstrap_rows(problem, seed, resample))
            if resample == resamples[-1]:
                prepared.cache_clear()  # frees it for the combination
            with closing(fit_blocks(method, state, missing)) as finished:
                for block, scores in finished:
                    if checkpoint:
                        checkpoint.save(resample, block, scores)
                    yield block, scores

        for resample in resamples:
            yield _assemble(blocks_of(resample), width, advance)

    # Threaded BLAS would compete with the pool, and its sums can depend on the thread count.
    with threadpool_limits(1), tracked(label, len(resamples) * width) as advance:
        return method.combine(problem, fits(advance), seed)


def _assemble(blocks: Iterator[tuple[Block, Scores]], width: int, advance: Callable[[int], None]) -> Scores:
    whole = None
    for block, scores in blocks:
        shape = (*scores.values.shape[:-1], width)
        whole = whole or Scores(np.empty(shape, np.float32), np.empty(shape, np.int8))
        columns = slice(block.start, block.start + len(block.genes))
        whole.values[..., columns], whole.signs[..., columns] = scores.values, scores.signs
        advance(len(block.genes))
    return cast(Scores, whole)
