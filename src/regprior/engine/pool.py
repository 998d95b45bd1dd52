"""Blocks on this machine's threads, which share one copy of the data."""

import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from regprior.data.scores import Scores
from regprior.engine.blocks import Block, fit_block
from regprior.methods.base import Method


def default_threads() -> int:
    """The cores that this process may use, which on a cluster node are fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fit_on_threads(
    threads: int, method: Method, state: Any, blocks: list[Block]
) -> Generator[tuple[Block, Scores]]:
    """Yield the blocks as they finish."""
    pool = ThreadPoolExecutor(threads)
    try:
        pending = {pool.submit(fit_block, method, state, block): block for block in blocks}
        for future in as_completed(pending):
            yield pending.pop(future), future.result()
    finally:
        pool.shutdown(cancel_futures=True)
