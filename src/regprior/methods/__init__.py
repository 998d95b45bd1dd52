"""One file per inference method."""
