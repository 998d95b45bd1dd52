"""Speed beside the peers. Each module is one group of cases and yields `Timing` rows from `run()`."""
