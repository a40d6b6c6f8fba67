"""An LSTM encoder-decoder with dot-product attention. Importing it loads torch.

It forecasts the change from the present value, reads each signal's moves beside its level, and learns only what a
ridge regression on them leaves. Together these keep a forecast from sinking back to the training mean.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from steadyline.messages import Message
from steadyline.models.contract import Fit, Problem
from steadyline.models.graph import Graph
from steadyline.models.least_squares import Ridge
from steadyline.models.recurrent import write_layer
from steadyline.models.scaling import Array, scaled_part
from steadyline.models.settings import Values
from steadyline.models.stretches import Stretches
from steadyline.models.tabular import ladder
from steadyline.models.training import array, dropped, run, seeded, tensor, train
from steadyline.runtime.views import Window

_WATCHED_ROWS = 1024
_FIRST_SHRINKAGE = 0.03
_SOLVED_ROWS, _SOLVED_CELLS = 12_000, 15_000_000


class _Network(nn.Module):
    def __init__(self, sample: Array, units: int, steps: int, targets: int, random: np.random.Generator) -> None:
        super().__init__()
        _, length, signals = sample.shape
        self.random = random
        self.lags = np.array([length - 1 - lag for lag in ladder(length - 1)])
        self.move_factor = tensor(1 / np.maximum((sample - sample[:, -1:]).std((0, 1)), 0.05))
        self.cues = tensor(np.eye(steps)[None])  # what the decoder reads: which step it is at
        self.encoder = nn.LSTM(2 * signals, units, batch_first=True)
        self.decoder = nn.LSTM(steps, units, batch_first=True)
        self.query, self.head = nn.Linear(units, units, False), nn.Linear(2 * units, targets, False)
        seeded(self, random)
        self.head.weight.data.zero_()

    def moves(self, z: Tensor) -> Tensor:
        return (z - z[:, -1:]) * self.move_factor

    def flat(self, z: Tensor) -> Tensor:
        """What the linear path reads: each signal now, and its moves at widening lags."""
        return torch.cat([z[:, -1:], self.moves(z)[:, self.lags]], 1).flatten(1)

    def solve(self, sample: tuple[Array, ...], watched: tuple[Array, ...], shrinkage: float | None) -> float:
        """Fix the linear path, and return its shrinkage: the given one, or the best on the `watched` windows."""
        x, watch_x = (run(self.flat)(each[0]).astype(np.float64) for each in (sample, watched))
        centre, y = x.mean(0), sample[1][:, 0].astype(np.float64)
        x -= centre
        # Shrinking every signal alike would mute the few that matter, so a first fit weighs them.
        first = Ridge(x, y).weights(_FIRST_SHRINKAGE).reshape(len(self.lags) + 1, len(self.move_factor), -1)
        size = np.sqrt((first**2).sum((0, 2))) + 1e-12
        emphasis = np.tile(size / size.max(), len(first))
        ridge = Ridge(x * emphasis, y)
        shrinkage = shrinkage or ridge.best((watch_x - centre) * emphasis, watched[1][:, 0])
        weights = ridge.weights(shrinkage) * emphasis[:, None]
        self.slopes, self.intercept = tensor(weights), tensor(-centre @ weights)
        return shrinkage

    def attend(self, z: Tensor, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """The outputs, and each step's attention over the window."""
        past, state = self.encoder(torch.cat([z, self.moves(z)], 2))
        ahead = self.decoder(self.cues.expand(len(z), -1, -1), state)[0]
        attention = torch.softmax(self.query(ahead) @ past.transpose(1, 2), 2)
        read = self.head(dropped(torch.cat([ahead, attention @ past], 2), dropout, self.random))
        return read.flatten(1) + self.flat(z) @ self.slopes + self.intercept, attention

    def write(self, graph: Graph, z: str) -> str:
        now = graph.op("Gather", z, np.array([-1]), axis=1)
        moves = graph.op("Mul", graph.op("Sub", z, now), array(self.move_factor))
        every, *state = write_layer(graph, graph.op("Concat", z, moves, axis=2), self.encoder)
        size = graph.op("Concat", graph.op("Shape", z, end=1), np.array([1, 1]), axis=0)
        decoded = write_layer(graph, graph.op("Expand", array(self.cues), size), self.decoder)[0]
        graph.nodes[-1].inputs.extend(["", *state])  # no sequence lengths; then the starting state
        past, ahead = (
            graph.op("Transpose", graph.op("Squeeze", each, np.array([1])), perm=[1, 0, 2]) for each in (every, decoded)
        )
        query = graph.op("MatMul", ahead, array(self.query.weight).T)
        attention = graph.op("Softmax", graph.op("MatMul", query, graph.op("Transpose", past, perm=[0, 2, 1])), axis=2)
        both = graph.op("Concat", ahead, graph.op("MatMul", attention, past), axis=2)
        read = graph.op("Flatten", graph.op("MatMul", both, array(self.head.weight).T))
        flat = graph.op("Flatten", graph.op("Concat", now, graph.op("Gather", moves, self.lags, axis=1), axis=1))
        return graph.op("Add", read, graph.op("Gemm", flat, array(self.slopes), array(self.intercept)))


def fit_encoder_decoder(problem: Problem, settings: Values, name: Message) -> Fit:
    random = np.random.default_rng(problem.seed)
    length = problem.chosen.get("window") or max(min(settings["window"], len(problem.train) // 8), 2)
    view = Window(tuple(range(len(problem.names))), length)
    windows = Stretches(problem, view, span=1)
    count = min(2 * len(problem.train), _SOLVED_ROWS, max(_SOLVED_CELLS // (length * len(view.columns)), 100))
    sample = windows.draw(count, random)
    network = _Network(sample[0], settings["units"], len(problem.steps), len(problem.targets), random)

    def loss(batch: tuple[Array, ...], dropout: float = 0.0) -> Tensor:
        return nn.functional.mse_loss(network.attend(tensor(batch[0]), dropout)[0], tensor(batch[1][:, 0]))

    def losses() -> Iterator[Tensor]:
        for _ in range(int(np.clip(len(problem.train) // settings["batch"], 4, 30))):
            yield loss(windows.draw(settings["batch"], random), settings["dropout"])

    watched = windows.watch(_WATCHED_ROWS) if len(problem.validation) else None
    shrinkage = network.solve(sample, watched or tuple(each[:0] for each in sample), problem.chosen.get("shrinkage"))
    trained = train(network, losses, (lambda: loss(watched)) if watched else None, problem, name, settings, patience=8)
    forward = run(lambda z: network.attend(z)[0])
    weights = run(lambda z: network.attend(z)[1])(sample[0][:_WATCHED_ROWS]).mean(0)
    return Fit(
        (scaled_part(view, windows.x_scale, windows.y_scale, forward, network.write, single=True),),
        {"epochs": trained.epochs, "window": length, "shrinkage": shrinkage},
        curves=trained.curves,
        facts={"attention": {"weights": weights.tolist(), "steps": list(problem.steps)}},
    )
