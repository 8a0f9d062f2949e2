"""Recover a one-head `torch.nn.MultiheadAttention` layer, biases included, from its outputs.

Run this file, or:

    symattn learn --black-box torch_layer.py:output --dim 16 --oracle float64 --affine
"""

import numpy
import torch

import symattn

DIM = 16

torch.manual_seed(0)
layer = torch.nn.MultiheadAttention(DIM, num_heads=1, dtype=torch.float64).eval()
layer.requires_grad_(False)
# PyTorch starts the biases at zero; training would not leave them there.
torch.nn.init.normal_(layer.in_proj_bias, std=0.5)
torch.nn.init.normal_(layer.out_proj.bias, std=0.5)


def output(X):
    """The first coordinate of the layer's output at the last token."""
    tokens = torch.from_numpy(X)
    return layer(tokens[-1:], tokens, tokens, need_weights=False)[0][0, 0]


def true_parameters():
    """W, q, v and c from the weights. The key's bias moves all scores alike, so it drops out."""
    Q, K, V = layer.in_proj_weight.numpy().reshape(3, DIM, DIM)
    query_bias, _, value_bias = layer.in_proj_bias.numpy().reshape(3, DIM)
    w_o, output_bias = layer.out_proj.weight[0].numpy(), layer.out_proj.bias[0].item()
    return {
        "W": K.T @ Q / DIM**0.5,
        "q": K.T @ query_bias / DIM**0.5,
        "v": V.T @ w_o,
        "c": value_bias @ w_o + output_bias,
    }


def main():
    result = symattn.learn(symattn.black_box(output, dim=DIM, answers="float64"), affine=True)
    print(f"{result.status}, from {result.queries} queries")
    W = numpy.array(result.model.W, dtype=float)
    v = numpy.array(result.model.v, dtype=float).ravel()
    found = {"W": W[:DIM, :DIM], "q": W[:DIM, DIM], "v": v[:DIM], "c": v[DIM]}
    for name, true in true_parameters().items():
        error = numpy.linalg.norm(found[name] - true) / numpy.linalg.norm(true)
        print(f"relative error of {name}: {error:.1e}")


if __name__ == "__main__":
    main()
