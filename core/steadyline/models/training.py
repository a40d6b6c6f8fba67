"""The one training loop of every torch network. Import it only when about to train: it loads torch."""

import math
from collections.abc import Callable, Iterable
from contextlib import ContextDecorator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.optim.adam import adam

from steadyline.messages import Message, msg
from steadyline.models.contract import Problem
from steadyline.models.scaling import Array
from steadyline.models.settings import Values

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# These networks are too small to gain from threads, and one thread repeats exactly. TF32 would part CUDA from ONNX.
torch.set_num_threads(1)
torch.backends.cudnn.allow_tf32 = False
_one_thread: ContextDecorator = threadpool_limits.wrap(limits=1, user_api="blas")
_AVERAGING = 0.1  # of the latest step, in the running average of the weights


@dataclass(frozen=True)
class Trained:
    epochs: int  # of the weights that were kept
    curves: dict[Message, list[tuple[float, float]]]


def tensor(values: Array) -> Tensor:
    return torch.as_tensor(np.ascontiguousarray(values, dtype=np.float32), device=DEVICE)


def array(values: Tensor) -> Array:
    return values.detach().cpu().numpy()


def seeded(network: nn.Module, random: np.random.Generator) -> None:
    """Draw torch's usual starting weights from `random`, so that fits in parallel threads still repeat."""
    for module in network.modules():
        width = getattr(module, "in_features", None) or getattr(module, "hidden_size", 1)
        for weight in module.parameters(recurse=False):
            weight.data = torch.from_numpy(random.uniform(-1, 1, weight.shape).astype(np.float32)) / math.sqrt(width)
    network.to(DEVICE)


def dropped(values: Tensor, share: float, random: np.random.Generator) -> Tensor:
    """Dropout, drawn from `random`."""
    return values * tensor((random.random(values.shape, np.float32) >= share) / (1 - share)) if share else values


def run(function: Callable[[Tensor], Tensor]) -> Callable[[Array], Array]:
    """A trained network as a function of arrays."""

    def forward(z: Array) -> Array:
        with torch.no_grad():
            return array(function(tensor(z)))

    return forward


@_one_thread
def train(
    network: nn.Module,
    losses: Callable[[], Iterable[Tensor]],
    watch: Callable[[], Tensor] | None,
    problem: Problem,
    name: Message,
    settings: Values,
    patience: int,
    goal: float = 0.0,
) -> Trained:
    """Adam over `losses()`, which yields one epoch's batch losses, keeping the weights that `watch()` likes best.

    `settings` give `epochs`, `rate` and `decay`. What is watched and kept is a running average of the weights.
    Training ends after `patience` epochs without gain, at a training loss of `goal`, or at the problem's deadline.
    `problem.chosen["epochs"]` is trained exactly.
    """
    epochs = settings["epochs"]
    if "epochs" in problem.chosen:
        epochs, watch, goal = problem.chosen["epochs"], None, 0.0
    weights = list(network.parameters())
    step = _adam(weights, settings["rate"], settings["decay"])
    average, best = _copy(weights), _copy(weights)
    labels = msg("{model}: training", model=name), msg("{model}: validation", model=name)
    curves: dict[Message, list[tuple[float, float]]] = {label: [] for label in labels[: 2 if watch else 1]}
    kept, lowest, steps = 1, math.inf, 0
    for epoch in range(1, epochs + 1):
        seen = []
        for loss in losses():
            step(loss)
            steps += 1
            seen.append(loss.detach())
            with torch.no_grad():
                torch._foreach_lerp_(average, list[Tensor](weights), max(_AVERAGING, 2 / (steps + 1)))
        errors = [float(torch.stack(seen).mean())]
        if watch:
            live = _copy(weights)
            _put(weights, average)
            with torch.no_grad():
                errors.append(float(watch()))
            _put(weights, live)
        if not watch or errors[1] < lowest * (1 - 1e-4):
            kept, lowest, best = epoch, errors[-1], _copy(average)
        for label, error in zip(curves, errors, strict=True):
            curves[label].append((epoch, error))
            problem.progress.plot(label, epoch, error)
        problem.progress(max(epoch / epochs, epoch / (kept + patience + 1) * 0.9 if watch else 0))
        if epoch - kept >= patience or errors[0] <= goal or problem.late:
            break
    _put(weights, best)
    return Trained(kept, curves)


def _adam(weights: list[nn.Parameter], rate: float, decay: float) -> Callable[[Tensor], None]:
    """AdamW with clipping, through torch's functional form: the Optimizer class spends seconds loading the compiler."""
    plain: list[Any] = weights
    first, second = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [torch.zeros((), device=DEVICE) for _ in weights]
    fixed: dict[str, Any] = {"amsgrad": False, "beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "maximize": False}

    def step(loss: Tensor) -> None:
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, weights)]
        with torch.no_grad():
            size = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
            torch._foreach_div_(gradients, size.clamp(min=1.0))
            state = plain, gradients, first, second, list[Tensor](), counts
            adam(*state, fused=True, lr=rate, weight_decay=decay, decoupled_weight_decay=True, **fixed)

    return step


def _copy(weights: Iterable[Tensor]) -> list[Tensor]:
    return [weight.detach().clone() for weight in weights]


def _put(weights: list[nn.Parameter], values: list[Tensor]) -> None:
    with torch.no_grad():
        torch._foreach_copy_(list[Tensor](weights), values)
