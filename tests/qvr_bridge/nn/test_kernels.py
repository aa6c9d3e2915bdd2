import pytest
import torch

from qvr_bridge.nn.base import kernels
from tests.qvr_bridge.nn.support import close


def test_the_fast_tanh_is_tanh_to_the_second_derivative():
    x = torch.linspace(-60, 60, 2 * kernels.MANY_NUMBERS, requires_grad=True)
    results = []
    for y in (kernels.tanh(x), x.tanh()):
        (slope,) = torch.autograd.grad(y.sum(), x, create_graph=True)
        results.append(torch.stack([y, slope, *torch.autograd.grad(slope.sum(), x)]))
    close(*results, 1e-6)


@pytest.mark.parametrize("adds", [False, True])
@pytest.mark.parametrize("outputs", [1, 5])
def test_the_fast_linear_is_linear_to_the_second_derivative(adds, outputs):
    shapes = (kernels.MANY_ROWS, 3), (outputs, 6), (2 * outputs,), (kernels.MANY_ROWS, outputs)
    inputs = x, weights, biases, plus = [torch.randn(shape, requires_grad=True) for shape in shapes]
    weight, bias = weights[:, 3:], biases[outputs:]
    results = []
    for y in (
        kernels.linear(x, weight, bias, plus=plus if adds else None),
        x @ weight.T + bias + adds * plus,
    ):
        slopes = torch.autograd.grad(
            y.sin().mean(), inputs, create_graph=True, materialize_grads=True
        )
        total = sum(slope.square().sum() for slope in slopes)
        results.append([y, *slopes, *torch.autograd.grad(total, inputs, materialize_grads=True)])
    torch.testing.assert_close(*results)
