"""Print a peer's CPU seconds for one more tree on one target. Runs in the peers' Python.

These peers fit every column that they are given, so the regulators serve as the targets. Timing two tree
counts leaves the peer's setting up out of the figure.
"""

import sys
import time

import numpy as np
import scenic_rs
from rustscenic import grn


def seconds(peer, values, trees):
    names = [f"gene{number}" for number in range(values.shape[1])]
    start = time.process_time()
    if peer == "scenic-rs":
        scenic_rs.genie3(values, names, names, n_estimators=trees)
    else:
        grn.infer((values, names), names, n_estimators=trees, early_stop_window=0, verbose=False)
    return time.process_time() - start


if __name__ == "__main__":
    peer, values, trees = sys.argv[1], np.loadtxt(sys.argv[2], np.float32), int(sys.argv[3])
    print((seconds(peer, values, 1 + trees) - seconds(peer, values, 1)) / trees / values.shape[1])
