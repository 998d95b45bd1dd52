"""Regression that uses what is already known about a network."""
