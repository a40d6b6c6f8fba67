"""GRU and LSTM networks. Importing it loads torch."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from steadyline.messages import Message
from steadyline.models.contract import Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.gru import states
from steadyline.models.scaling import Array, scaled_part
from steadyline.models.settings import Values
from steadyline.models.stretches import Stretches
from steadyline.models.training import array, dropped, run, seeded, tensor, train
from steadyline.runtime.views import Window

_SMALLEST_MOVE = 0.2  # in SDs of the input; smaller ones are not magnified further


def fit_recurrent(problem: Problem, settings: Values, cell: str, name: Message) -> Fit:
    """A recurrent layer read out linearly at every step, beside a direct path from the present inputs.

    The layer also reads each input's latest move, magnified: a plant's tags wander far and move little.
    """
    random = np.random.default_rng(problem.seed)
    columns = sorted({term.column for term in problem.view.terms}) if problem.view else range(len(problem.names))
    length = problem.chosen.get("window") or max(min(settings["window"], len(problem.train) // 8), 2)
    view = Window(tuple(columns), length)
    stretches = Stretches(problem, view, span=length)
    layer = (nn.GRU if cell == "gru" else nn.LSTM)(2 * len(columns), settings["units"], batch_first=True)
    head, direct = nn.Linear(settings["units"], problem.y.shape[1]), nn.Linear(len(columns), problem.y.shape[1], False)
    network = nn.ModuleList([layer, head, direct])
    seeded(network, random)
    direct.weight.data.zero_()
    layer.get_parameter("bias_ih_l0").data[settings["units"] : 2 * settings["units"]] += 1  # start by remembering

    moves = np.diff(stretches.z[problem.train[:50_000]], axis=0)
    gain = tensor(0.5 / np.maximum(moves.std(0), _SMALLEST_MOVE))

    def outputs(z: Tensor, dropout: float = 0.0) -> Tensor:
        read = torch.cat([z, gain * z.diff(dim=1, prepend=z[:, :1])], 2)
        state = dropped(states(layer, read)[:, view.history :], dropout, random)
        result: Tensor = head(state) + direct(z[:, view.history :])
        return result

    def loss(batch: tuple[Array, ...], dropout: float = 0.0) -> Tensor:
        z, y, counts = map(tensor, batch)
        return ((outputs(z, dropout) - y) ** 2 * counts).sum() / (counts.sum() * y.shape[2])

    def losses() -> Iterator[Tensor]:
        for _ in range(int(np.clip(len(problem.train) // (settings["batch"] * length), 6, 40))):
            yield loss(stretches.draw(settings["batch"], random), settings["dropout"])

    watched = stretches.watch() if len(problem.validation) else None
    patience = 20 if cell == "gru" else 50  # an LSTM dwells longer on its first plateau, and its epochs are cheap
    trained = train(network, losses, (lambda: loss(watched)) if watched else None, problem, name, settings, patience)

    def write(graph: Graph, z: str) -> str:
        before = graph.op("Gather", z, np.arange(-1, length - 1).clip(0), axis=1)
        both = graph.op("Concat", z, graph.op("Mul", graph.op("Sub", z, before), array(gain)), axis=2)
        state = graph.op("Squeeze", write_layer(graph, both, layer)[1], np.array([0]))
        read = graph.op("Gemm", state, array(head.weight), array(head.bias), transB=1)
        return graph.op("Gemm", graph.op("Gather", z, np.array(-1), axis=1), array(direct.weight), read, transB=1)

    part = scaled_part(view, stretches.x_scale, stretches.y_scale, run(outputs), write, single=True)
    return Fit((part,), {"epochs": trained.epochs, "window": length}, curves=trained.curves)


def write_layer(graph: Graph, z: str, layer: nn.GRU | nn.LSTM) -> list[str]:
    """ONNX for a batch-first layer. Its results are ONNX's own: every state, the last, and an LSTM's last cell."""
    gru = isinstance(layer, nn.GRU)
    gates = [1, 0, 2] if gru else [0, 3, 1, 2]  # torch's rzn and ifgo, as ONNX's zrh and iofc
    w, r, *biases = (np.concatenate([np.split(array(p), len(gates))[g] for g in gates]) for p in layer.parameters())
    inputs = graph.op("Transpose", z, perm=[1, 0, 2]), w[None], r[None], np.concatenate(biases)[None]
    if gru:
        return graph.ops("GRU", 2, *inputs, hidden_size=layer.hidden_size, linear_before_reset=1)
    return graph.ops("LSTM", 3, *inputs, hidden_size=layer.hidden_size)
