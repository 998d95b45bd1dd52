"""Blocks on this machine's threads, which share one copy of the data."""

import os
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from regprior.data.scores import Scores
from regprior.engine.blocks import Block
from regprior.engine.job import Job

_PATIENCE_SECONDS = 1.0


def default_threads() -> int:
    """The cores that this process may use, which on a cluster node are fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fit_on_threads(threads: int, job: Job, blocks: list[Block]) -> Generator[tuple[Block, Scores]]:
    """Yield the blocks as they finish.

    A kernel cannot be interrupted, and one target can take minutes. An executor would make Ctrl-C wait
    for it, so these are daemon threads.
    """
    waiting = deque(blocks)
    finished: SimpleQueue[tuple[Block, Scores] | BaseException] = SimpleQueue()

    def work() -> None:
        while True:
            try:
                block = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put((block, job.fit(block)))
            except BaseException as error:
                finished.put(error)
                return

    def next_finished() -> tuple[Block, Scores] | BaseException:
        while True:
            with suppress(Empty):  # on Windows, Ctrl-C does not end a wait
                return finished.get(timeout=_PATIENCE_SECONDS)

    workers = [Thread(target=work, daemon=True) for _ in blocks[:threads]]
    try:
        for worker in workers:
            worker.start()
        for _ in blocks:
            if isinstance(outcome := next_finished(), BaseException):
                raise outcome
            yield outcome
    finally:
        waiting.clear()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for worker in filter(Thread.is_alive, workers):
            worker.join(max(deadline - time.monotonic(), 0))
