import pytest
import torch

from steadyline.models.gru import states


@pytest.mark.parametrize(("count", "steps", "inputs", "units"), [(1, 1, 1, 1), (5, 40, 3, 7), (2, 9, 12, 4)])
def test_states_and_gradients_equal_torchs_own(count, steps, inputs, units):
    torch.manual_seed(0)
    layer = torch.nn.GRU(inputs, units, batch_first=True)
    z, pull = 3 * torch.randn(count, steps, inputs), torch.randn(count, steps, units)
    theirs, ours = layer(z)[0], states(layer, z)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad((each * pull).sum(), list(layer.parameters())) for each in (ours, theirs)]
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)
