"""A GRU layer's states and gradients on the CPU. Importing it loads torch.

Torch has a fused CPU kernel for the LSTM, but steps a GRU through autograd one small operation at a time. Here a step
is one matrix product and a few operations in place, and whatever does not depend on the step before is done at once.
"""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn


def states(layer: nn.GRU | nn.LSTM, z: Tensor) -> Tensor:
    """What `layer(z)[0]` gives, for inputs that need no gradient."""
    if isinstance(layer, nn.LSTM) or z.is_cuda or not torch.is_grad_enabled():
        return cast(Tensor, layer(z)[0])
    from_input, from_state, input_bias, state_bias = layer.parameters()
    gates = 2 * layer.hidden_size
    state = torch.cat([from_state, from_input.new_zeros(from_input.shape), state_bias[:, None]], 1)
    given = torch.cat([from_state.new_zeros(from_state.shape), from_input, input_bias[:, None]], 1)
    weights = torch.cat([state[:gates] + given[:gates], state[gates:], given[gates:]])
    return cast(Tensor, _Steps.apply(weights, z))  # type: ignore[no-untyped-call]


class _Steps(torch.autograd.Function):
    """`weights` turn a step's (state, inputs, 1) into four blocks: the reset and update gates before their sigmoid, and
    the state's and the inputs' parts of the new value.

    Arrays are steps by units by stretches, so that each block is contiguous.
    """

    @staticmethod
    def forward(context: Any, weights: Tensor, z: Tensor) -> Tensor:
        (count, steps, inputs), units = z.shape, len(weights) // 4
        halved = weights.detach().numpy().copy()
        halved[: 2 * units] /= 2  # sigmoid(a) is (1 + tanh(a / 2)) / 2, and numpy's tanh is vectorised
        read = np.ones((steps + 1, units + inputs + 1, count), np.float32)
        read[0, :units], read[:-1, units:-1] = 0, z.numpy().transpose(1, 2, 0)
        blocks, state = np.empty((steps, 4, units, count), np.float32), read[:, :units]
        flat, half = blocks.reshape(steps, -1, count), np.array(0.5, np.float32)
        by_step = zip(read, flat, blocks[:, :2], *blocks.swapaxes(0, 1), state, state[1:], strict=False)
        for given, product, gates, reset, update, remembered, new, before, after in by_step:
            np.dot(halved, given, product)
            np.tanh(gates, gates)
            gates *= half
            gates += half
            remembered *= reset
            new += remembered
            np.tanh(new, new)
            np.subtract(before, new, after)
            after *= update
            after += new
        context.kept = weights.detach().numpy(), read[:-1], blocks
        return torch.from_numpy(state[1:]).permute(2, 0, 1)

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor, None]:
        weights, read, blocks = context.kept
        steps, _, units, count = blocks.shape
        reset, update, remembered, new = blocks.swapaxes(0, 1)
        slopes, taken = np.empty_like(blocks), 1 - update  # of the next state, by each block
        np.multiply(taken, 1 - new * new, slopes[:, 3])
        np.multiply(slopes[:, 3], reset, slopes[:, 2])
        np.multiply((read[:, :units] - new) * update, taken, slopes[:, 1])
        np.multiply(slopes[:, 3] * remembered, 1 - reset, slopes[:, 0])
        flat, back = slopes.reshape(steps, -1, count), weights[: 3 * units, :units].T.copy()
        asked, pull = given[0].permute(1, 2, 0).contiguous().numpy(), np.zeros((units, count), np.float32)
        by_step = zip(asked[::-1], slopes[::-1], flat[::-1, : 3 * units], update[::-1], strict=True)
        for direct, slope, recurrent, kept in by_step:
            pull += direct
            slope *= pull
            pull *= kept
            pull += np.dot(back, recurrent)
        return torch.from_numpy((flat @ read.swapaxes(1, 2)).sum(0)), None
