"""Interactions, time series and knockouts turned into weighted priors."""
