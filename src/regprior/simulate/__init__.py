"""Networks and expression with a known answer."""

from regprior.simulate.expression import Simulation, simulate_bulk, simulate_counts
from regprior.simulate.network import noisy_prior, random_network

__all__ = ["Simulation", "noisy_prior", "random_network", "simulate_bulk", "simulate_counts"]
