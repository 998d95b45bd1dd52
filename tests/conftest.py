import os
from pathlib import Path

import pytest

from regprior.cli.main import main

# anndata 0.12 needs this to write the strings of pandas 3.
os.environ.setdefault("ANNDATA_ALLOW_WRITE_NULLABLE_STRINGS", "1")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, which is not part of the repository."""
    folder = Path(os.environ.get("REGPRIOR_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data sets; set REGPRIOR_SHARED to their folder")
    return folder


@pytest.fixture
def command(capsys):
    """Run the command line in this process; returns the exit status and all that it printed."""

    def run(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run
