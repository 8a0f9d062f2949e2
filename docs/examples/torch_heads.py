"""Recover every head of a `torch.nn.MultiheadAttention` layer from its outputs."""

import torch

import symattn

torch.manual_seed(0)
layer = torch.nn.MultiheadAttention(128, 4, batch_first=True, dtype=torch.float64)
layer.requires_grad_(False)


def outputs(X):
    tokens = torch.from_numpy(X)
    return layer(tokens[:, -1:], tokens, tokens)[0][:, 0]


box = symattn.black_box(outputs, 128, "float64", outputs=128, batch=64)
result = symattn.learn(box, "layer", heads=4, rank=32)
print(f"{result.status}, from {result.queries} queries")

Q, K, _ = layer.in_proj_weight.reshape(3, 4, 32, 128)
found = torch.from_numpy(result.model.numpy()["W"])
errors = [(found - W).norm(dim=(1, 2)).min() / W.norm() for W in K.mT @ Q / 32**0.5]
print(f"relative error of the worst W: {max(errors):.0e}")
