"""Curves, hold-outs, baselines and false-discovery rates."""
