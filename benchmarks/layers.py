"""Recover every attention layer of real checkpoints through a black box: docs/layers.md's table.

    python benchmarks/layers.py [CHECKPOINT ...] [--oracle float32] [--layers 0 3] [--seed N]

The three default checkpoints are a download of 713 MB, and take about a quarter of an hour.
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
OFFSETS = (0, 7, 64, 500)


def errors(found, true):
    """The worst relative errors of M and of W, with each head paired by its M."""

    def relative(x, y):
        return numpy.linalg.norm(x - y) / numpy.linalg.norm(y)

    ours, theirs = found.numpy()["M"], true.numpy()["M"]
    order = [numpy.argmin([relative(x[:8], y[:8]) for x in ours]) for y in theirs]
    offsets = OFFSETS if true.rotary else (0,)
    W = (map(relative, found.numpy(k)["W"][order], true.numpy(k)["W"]) for k in offsets)
    return max(map(relative, ours[order], theirs)), max(map(max, W))


def recover(layer, oracle, seed):
    """Queries over d, the errors of M and W, and the CPU seconds outside the box."""
    run, in_the_box = layer.in_floats(oracle), 0

    def timed(X):
        nonlocal in_the_box
        began = time.process_time()
        outputs = run(X)
        in_the_box += time.process_time() - began
        return outputs

    box = symattn.black_box(timed, layer.dim, oracle, outputs=layer.outputs, batch=32)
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
