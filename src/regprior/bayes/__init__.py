"""Gaussian network models, optimal Bayesian regression and robust filters."""
