"""Runs a method over blocks of targets: seeds, threads, Dask and checkpoints."""
