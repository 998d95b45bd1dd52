"""What the run record says about an input."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def describe(role: str, source: Any, form: str, content: tuple[Any, ...]) -> dict[str, str]:
    """An input's entry. The hash is that of its file, or else of the `content` that was read from it."""
    on_disk = isinstance(source, str | os.PathLike)
    if on_disk and (path := Path(source).expanduser()).is_file():
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    else:
        digest = hashlib.sha256()
        for part in content:
            for array in _arrays(part):
                digest.update(array.ravel("K").view(np.uint8))
    name = os.fspath(source) if on_disk else f"<{type(source).__name__}>"
    return {"role": role, "source": name, "sha256": digest.hexdigest(), "read_as": form}


def _arrays(part: Any) -> tuple[Any, ...]:
    if sparse.issparse(part):
        return part.data, part.indices, part.indptr
    if isinstance(part, np.ndarray):
        return (part,)
    table = part if isinstance(part, pd.DataFrame) else pd.Series(list(part), dtype=object)
    return (pd.util.hash_pandas_object(table, index=False).to_numpy(),)
