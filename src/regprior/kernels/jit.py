"""The one way that kernels are compiled.

Numba's cache does not notice an edited callee in another file, so a call chain stays in one file.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a serial function that releases the GIL, so that the engine's threads run it side by side."""
    if function is None:
        return partial(kernel, **options)
    compile_with = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_with(cache=True)(function)
    except RuntimeError:  # no folder is writable, so every process compiles afresh
        return compile_with()(function)
