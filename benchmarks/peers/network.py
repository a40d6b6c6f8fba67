"""pgmpy's hill climbing, FLOP and dcor on a CSV file. With a second argument, FLOP alone."""

import json
import sys
import time
from itertools import combinations

import flopsearch
import numpy as np

values = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
start = time.perf_counter()
graph = flopsearch.flop(values, 2.0, restarts=20)
figures = {"flop": time.perf_counter() - start, "marks": np.argwhere(graph).tolist()}

if len(sys.argv) == 2:
    import dcor
    import pandas as pd
    from pgmpy.estimators import HillClimbSearch

    frame = pd.DataFrame(values, columns=[f"x{i}" for i in range(values.shape[1])])
    start = time.perf_counter()
    HillClimbSearch(frame).estimate(scoring_method="bic-g", show_progress=False)
    figures["pgmpy"] = time.perf_counter() - start

    columns = np.ascontiguousarray(values.T)
    dcor.distance_covariance_sqr(columns[0], columns[1])  # compiles
    start = time.perf_counter()
    figures["covariances"] = [float(dcor.distance_covariance_sqr(a, b)) for a, b in combinations(columns, 2)]
    figures["dcor"] = time.perf_counter() - start
print(json.dumps(figures))
