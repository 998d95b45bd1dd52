"""Outputs that appear whole or not at all, and never replace anything unasked."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from regprior.errors import InputError, RegpriorError

SCRATCH = ".regprior-"  # starts the name of anything unfinished
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def require_free(output: str | PathLike[str] | None, overwrite: bool, marker: str | None = None) -> None:
    """Refuse an output path that is taken.

    A folder output names its `marker` file: only a folder that holds it is ours to replace.
    """
    if output is None or not (path := Path(output)).exists():
        return
    if path.is_dir() != (marker is not None):
        kind = "folder" if path.is_dir() else "file"
        raise InputError(f"{path} is an existing {kind}. Choose another output path.")
    if marker is not None:
        if all(item.name.startswith(SCRATCH) for item in path.iterdir()):
            return
        if not (path / marker).is_file():
            raise InputError(f"{path} holds other files. Choose a new or empty folder for the output.")
    if not overwrite:
        raise InputError(f"{path} already exists. Choose another output path, or pass --overwrite.")


@contextmanager
def _staging(path: Path, parent: Path) -> Iterator[Path]:
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=SCRATCH) as scratch:
            yield Path(scratch) / path.name
    except OSError as error:
        remedy = "Free some space" if error.errno in _FULL else "Choose another output path"
        raise RegpriorError(
            f"{path} could not be written: {error.strerror or error}. {remedy}, then run the command again."
        ) from error


@contextmanager
def whole_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same name, which moves to `path` once the block succeeds."""
    require_free(path, overwrite)
    with _staging(path, path.parent) as staged:
        yield staged
        require_free(path, overwrite)
        staged.replace(path)


@contextmanager
def whole_folder(path: Path, marker: str, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch folder, which becomes `path` once the block succeeds.

    An existing folder keeps the files that the block does not write, since they may be the user's.
    """
    require_free(path, overwrite, marker)
    path = path.resolve()
    with _staging(path, path if path.is_dir() else path.parent) as staged:
        staged.mkdir()
        yield staged
        require_free(path, overwrite, marker)
        if not path.exists():
            staged.rename(path)
            return
        # The marker goes first and returns last, so a folder caught midway never reads as a result.
        (path / marker).unlink(missing_ok=True)
        for item in sorted(staged.iterdir(), key=lambda item: item.name == marker):
            shutil.move(item, path / item.name)
