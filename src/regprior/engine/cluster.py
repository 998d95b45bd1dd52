"""The same blocks on Dask distributed."""

import pickle
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from regprior.data.scores import Scores
from regprior.engine.blocks import Block, fit_block
from regprior.errors import InputError, RegpriorError, some
from regprior.methods.base import Method


@contextmanager
def connected(scheduler: str | None, client: Any) -> Iterator[Any]:
    """Yield the user's client, a new one for `scheduler`, or None for a local run."""
    if scheduler is None:
        yield client
        return
    if client is not None:
        raise InputError("Both a scheduler and a client were given. Give one of them.")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with `pip install distributed`.") from None
    try:
        opened = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address that it printed."
        ) from error
    with opened:
        yield opened


@cache
def _limit_blas() -> None:
    threadpool_limits(1)


def _fit_on_worker(shared: tuple[Method, Any], block: Block) -> Scores:
    _limit_blas()
    return fit_block(*shared, block)


def fit_on_cluster(
    client: Any, method: Method, state: Any, blocks: list[Block]
) -> Generator[tuple[Block, Scores]]:
    """Yield the blocks as they finish."""
    from distributed import KilledWorker, as_completed
    from distributed.client import FutureCancelledError

    # Scattered data dies with its worker. A task's argument stays with the scheduler, which can rerun it.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(pickle.loads, pickle.dumps((method, state), protocol=5), pure=False)
    futures = (client.submit(_fit_on_worker, shared, block, pure=False) for block in blocks)
    pending = dict(zip(futures, blocks, strict=True))
    try:
        for future in as_completed(list(pending), loop=client.loop):
            block = pending.pop(future)
            yield block, future.result()
    except (KilledWorker, FutureCancelledError) as error:
        raise RegpriorError(
            f"The cluster gave up on {some(block.names)} ({type(error).__name__}). Check that it is "
            "running and that its workers have enough memory, then run the same command."
        ) from error
    finally:
        for future in [*pending, shared]:
            future.release()
