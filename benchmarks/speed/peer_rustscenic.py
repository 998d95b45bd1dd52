"""Print the CPU seconds of rustscenic's default run on the regulators and on some more of the genes."""

import sys
import time

import numpy as np
from rustscenic import grn

values, regulators = np.load(sys.argv[1]), int(sys.argv[2])
names = [f"gene{number}" for number in range(values.shape[1])]
for width in (regulators, len(names)):
    start = time.process_time()
    grn.infer((np.ascontiguousarray(values[:, :width]), names[:width]), names[:regulators], verbose=False)
    print(time.process_time() - start)
