"""mealpy's SSA, GA and PSO on a network's starting weights: `mealpy_swarms.py DATA.npz UNITS SEEDS`."""

import json
import sys
import time

import numpy as np
from mealpy import GA, PSO, SSA, FloatVar

data, units, seeds = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
x, y = data["x"], data["y"]
a, b, c, size = np.cumsum([x.shape[1] * units, units, units * y.shape[1], y.shape[1]])


def error(w):
    hidden = np.tanh(x @ w[:a].reshape(units, -1).T + w[a:b])
    return np.mean((hidden @ w[b:c].reshape(-1, units).T + w[c:] - y) ** 2)


found = {}
for name, method in {"ssa": SSA.OriginalSSA, "ga": GA.BaseGA, "pso": PSO.OriginalPSO}.items():
    runs = []
    for seed in range(seeds):
        problem = {"obj_func": error, "bounds": FloatVar([-1] * size, [1] * size), "minmax": "min", "log_to": None}
        start = time.perf_counter()
        best = method(epoch=100, pop_size=30).solve(problem, seed=seed)
        runs.append((time.perf_counter() - start, best.target.fitness))
    found[name] = np.median(runs, axis=0).tolist()
print(json.dumps(found))
