"""Measuring whole processes, ours and the peers'."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.tasks import ROOT

PEER_PYTHON = Path(os.environ.get("REGPRIOR_PEER_PYTHON", ROOT / ".peers" / "bin" / "python"))
REGPRIOR = (sys.executable, "-m", "regprior")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "POLARS_MAX_THREADS")


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


@dataclass(frozen=True)
class Timing:
    """One row of the speed table. `case` says what was timed and in which unit."""

    case: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    peak_megabytes: float | None = None
    note: str = ""


def measure(*command: object, threads: int = 1, **environment: str) -> Usage:
    """Run a command to its end, with every thread pool limited to `threads`."""
    variables = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)) | environment
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=variables, cwd=ROOT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{errors.read()[-2000:]}")
        return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())
