import torch

from plyground.models.soap import Soap


def test_soap_solves_an_ill_conditioned_regression_that_adam_does_not():
    torch.manual_seed(0)
    inputs = (
        torch.randn(512, 12) * torch.logspace(0, -2, 12) @ torch.linalg.qr(torch.randn(12, 12)).Q
    )
    targets, errors = inputs @ torch.randn(12, 4) + 1, []
    for kind in (Soap, torch.optim.AdamW):
        layer = torch.nn.Linear(12, 4)
        optimizer = kind(layer.parameters(), lr=0.05, weight_decay=0)
        for step in range(300):
            optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / 300)
            optimizer.zero_grad()
            (error := (layer(inputs) - targets).square().mean()).backward()
            optimizer.step()
        errors.append(error.item())
    assert errors[0] < errors[1] / 10
