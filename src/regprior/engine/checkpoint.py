"""Finished blocks on disk, so that an interrupted run goes on where it stopped."""

import hashlib
import logging
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from regprior.data.problem import Problem
from regprior.data.scores import Scores
from regprior.engine.blocks import Block
from regprior.io.atomic import whole_file
from regprior.methods.base import Method

_PACKAGE = Path(__file__).parents[1]


def _absorb(digest: Any, value: Any) -> None:
    if is_dataclass(value):
        _absorb(digest, (type(value).__name__, *(getattr(value, item.name) for item in fields(value))))
    elif isinstance(value, tuple):
        for item in value:
            _absorb(digest, item)
    elif sparse.issparse(value):
        _absorb(digest, (value.data, value.indices, value.indptr))
    elif isinstance(value, pd.DataFrame | pd.Index):
        _absorb(digest, pd.util.hash_pandas_object(value, index=False).to_numpy())
    elif isinstance(value, np.ndarray):
        _absorb(digest, value.shape)
        digest.update(value.ravel(order="F"))
    else:
        digest.update(f"{value!r};".encode())


class Checkpoint:
    """The blocks of one exact computation, in a subfolder named by all that could change them."""

    def __init__(self, folder: Path, problem: Problem, method: Method, seed: int) -> None:
        digest = hashlib.sha256()
        _absorb(digest, (problem, method, seed, np.__version__))
        for source in sorted(_PACKAGE.rglob("*.py")):  # an upgrade between two attempts counts as a change
            digest.update(source.read_bytes())
        self.folder = folder / digest.hexdigest()[:24]
        logger = logging.getLogger("regprior")
        if self.folder.exists():
            logger.warning("Resuming with %d finished blocks.", len(list(self.folder.glob("*.npz"))))
        elif folder.exists():
            logger.warning("The inputs or options differ from the unfinished run's, so this starts afresh.")

    def _path(self, resample: int, block: Block) -> Path:
        return self.folder / f"{resample}-{block.start}.npz"

    def load(self, resample: int, block: Block) -> Scores | None:
        """The block's scores, unless they are missing or a power cut damaged them."""
        try:
            with self._path(resample, block).open("rb") as file, np.load(file) as saved:
                return Scores(saved["values"], saved["signs"])
        except (OSError, BadZipFile, EOFError, ValueError):
            return None

    def save(self, resample: int, block: Block, scores: Scores) -> None:
        with whole_file(self._path(resample, block), overwrite=True) as path:
            np.savez(path, values=scores.values, signs=scores.signs)
