"""From what was read to a Problem: names, normalisation, time-series design, activities."""
