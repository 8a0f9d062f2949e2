"""Recover every attention layer of real checkpoints through a black box: docs/layers.md's table.

    python benchmarks/layers.py [CHECKPOINT ...] [--oracle float32] [--layers 0 3] [--seed N]

The three default checkpoints are a download of 713 MB, and take about ten minutes.
"""

import argparse
import resource
import sys
import time

import numpy

import symattn

CHECKPOINTS = {
    "distilbert/distilgpt2": 6,
    "sentence-transformers/all-MiniLM-L6-v2": 6,
    "HuggingFaceTB/SmolLM2-135M-Instruct": 30,
}
OFFSETS = (0, 7, 500)


def in_numpy(layer, dtype):
    """Written apart from symattn's own forward pass. It projects no zero token, to save time."""
    names = ("K", "Q", "V", "O", "b_K", "b_Q")
    K, Q, V, out, b_K, b_Q = (
        numpy.array([getattr(h, x) for h in layer.heads], dtype) for x in names
    )
    head, c = layer.heads[0], layer.constant().astype(dtype)
    angles = numpy.outer(numpy.arange(4100), head.frequencies)
    cos, sin = numpy.cos(angles).astype(dtype), numpy.sin(angles).astype(dtype)
    if layer.rotary and b_K.any():
        sys.exit("this box knows no key bias under a rotary embedding")

    def run(batch):
        places = numpy.flatnonzero(batch.any(axis=(0, 2)))
        X, back = batch[:, places], batch.shape[1] - 1 - places
        query = (batch[:, -1] @ Q.mT + b_Q[:, None]) * float(head.scale)
        scores = numpy.zeros((len(K), *batch.shape[:2]), dtype)
        if layer.rotary:
            # Most batches differ in one token only.
            keys = (X[0] @ K.mT)[:, None].repeat(len(X), axis=1)
            changed = (X[0] != X).any(axis=2)
            keys[:, changed] = X[changed] @ K.mT
            turned, (i, j) = query[:, :, None].repeat(len(places), axis=2), head.pairs()
            x, y = query[:, :, None, i], query[:, :, None, j]
            turned[..., i] = cos[back] * x - sin[back] * y
            turned[..., j] = sin[back] * x + cos[back] * y
            scores[..., places] = numpy.einsum("hbnr,hbnr->hbn", keys, turned)
        else:
            scores[..., places] = (X @ (query @ K).transpose(1, 2, 0)).transpose(2, 0, 1)
        weights = numpy.exp(scores - scores.max(axis=2, keepdims=True))
        weights = (weights / weights.sum(axis=2, keepdims=True))[..., places]
        averages = (weights.swapaxes(0, 1) @ X).swapaxes(0, 1)
        return c + (averages @ V.mT @ out.mT).sum(axis=0)

    return run


def errors(found, true):
    """The worst relative errors of M and of W, with each head paired by its M."""

    def relative(x, y):
        return numpy.linalg.norm(x - y) / numpy.linalg.norm(y)

    ours, theirs = found.value_matrices(), true.value_matrices()
    order = [numpy.argmin([relative(x[:8], y[:8]) for x in ours]) for y in theirs]
    W = (
        relative(found.heads[i].score_form(k)[:-1, :-1], head.score_form(k)[:-1, :-1])
        for i, head in zip(order, true.heads, strict=True)
        for k in (OFFSETS if true.rotary else (0,))
    )
    return max(map(relative, ours[order], theirs)), max(W)


def recover(layer, oracle, seed):
    """Queries over d, the errors of M and W, and the CPU seconds outside the box."""
    run, in_the_box = in_numpy(layer, oracle), 0

    def timed(X):
        nonlocal in_the_box
        began = time.process_time()
        outputs = run(X)
        in_the_box += time.process_time() - began
        return outputs

    box = symattn.black_box(timed, layer.dim, oracle, outputs=layer.outputs, batch=8)
    promises = {"heads": len(layer.heads), "rank": layer.heads[0].rank, "rotary": layer.rotary}
    began = time.process_time()
    result = symattn.learn(box, "layer", seed=seed, **promises)
    seconds = time.process_time() - began - in_the_box
    if result.model is None:
        sys.exit(f"{result.status}: {result.reason}")
    return (
        (result.queries + result.check_queries) / layer.dim,
        *errors(result.model, layer),
        seconds,
    )


def row(name, figures):
    print("| {} | {:.2f} d | {:.0e} | {:.0e} | {:.0f} s |".format(name, *figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkpoints", nargs="*", default=list(CHECKPOINTS))
    parser.add_argument("--oracle", default="float64")
    parser.add_argument("--layers", type=int, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Layer | Queries | M | W | Own time |\n|---|---|---|---|---|")
    for checkpoint in arguments.checkpoints:
        rows = []
        for number in arguments.layers or range(CHECKPOINTS.get(checkpoint, 1)):
            layer = symattn.import_layer(checkpoint, number)
            rows.append(recover(layer, arguments.oracle, arguments.seed))
            row(f"{checkpoint} {number}", rows[-1])
        row(f"{checkpoint}, the worst", numpy.max(rows, axis=0))
    mebibyte = 2**20 if sys.platform == "darwin" else 2**10
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // mebibyte} MiB")


if __name__ == "__main__":
    main()
