"""The jobs as users call them: each reads inputs, runs the lower layers and writes results."""
