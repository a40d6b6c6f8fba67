"""A back-propagation network with one hidden layer of tanh units. Importing it loads torch."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from steadyline.dataset import Floats
from steadyline.messages import Message
from steadyline.models.contract import Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.settings import Values
from steadyline.models.tabular import Table
from steadyline.models.training import array, run, seeded, tensor, train

_ROWS_AN_EPOCH = 32_768


def fit_perceptron(problem: Problem, table: Table, settings: Values, name: Message, start: Floats | None = None) -> Fit:
    """`start` holds starting weights end to end: hidden weights (units by inputs), their biases, then the output's."""
    random = np.random.default_rng(problem.seed)
    hidden, output = nn.Linear(table.x.shape[1], settings["units"]), nn.Linear(settings["units"], table.y.shape[1])
    network = nn.Sequential(hidden, nn.Tanh(), output)
    seeded(network, random)
    if start is not None:
        nn.utils.vector_to_parameters(tensor(start), network.parameters())
    x, y, watch_x, watch_y = map(tensor, (table.x, table.y, table.watch_x, table.watch_y))

    def losses() -> Iterator[Tensor]:
        rows = random.choice(len(x), min(len(x), _ROWS_AN_EPOCH), replace=False)
        for batch in torch.as_tensor(rows, device=x.device).split(max(settings["batch"], len(rows) // 64)):
            yield nn.functional.mse_loss(network(x[batch]), y[batch])

    watch = (lambda: nn.functional.mse_loss(network(watch_x), watch_y)) if len(watch_x) else None
    patience = max(10, min(60, 20_000 // len(x)))
    trained = train(network, losses, watch, problem, name, settings, patience, goal=1e-4)

    def write(graph: Graph, z: str) -> str:
        inner = graph.op("Tanh", graph.op("Gemm", z, array(hidden.weight), array(hidden.bias), transB=1))
        return graph.op("Gemm", inner, array(output.weight), array(output.bias), transB=1)

    return Fit((table.part(run(network), write, single=True),), {"epochs": trained.epochs}, table.notes, trained.curves)
