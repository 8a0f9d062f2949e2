"""NumPy attention with any of the features that `diagnose` names."""

import numpy

import symattn
from symattn.numbers.float_types import FLOAT_TYPES


def featured(features=(), dtype="float64", seed=0, dim=8, outputs=None, size=1, window=6, **more):
    """A box. With `eps=None` its norm is a LayerNorm with a shift, and else an RMSNorm."""
    random, kind = numpy.random.default_rng(seed), FLOAT_TYPES[dtype].scalar()
    heads, width = more.get("heads", 2) if "several-heads" in features else 1, 4

    def drawn(*shape, scale=1.0):
        return (scale * random.standard_normal(shape)).astype(kind)

    K, Q = drawn(2, heads, width, dim, scale=(size / dim) ** 0.5)
    M, skip = drawn(heads, outputs or 1, dim), drawn(outputs or 1, dim)
    b_Q, c, shift = drawn(heads, width, scale=0.5), drawn(outputs or 1), drawn(dim, scale=0.1)

    def normed(X):
        X = X.astype(float)
        if (eps := more.get("eps", 1e-6)) is not None:
            return (X / numpy.sqrt((X * X).mean(1, keepdims=True) + eps)).astype(kind)
        X = X - X.mean(1, keepdims=True)
        return (X / numpy.sqrt(X.var(1, keepdims=True) + 1e-5) + shift).astype(kind)

    def head(h, X):
        back = numpy.arange(len(X))[::-1]
        query = (Q[h] @ X[-1]).astype(kind) + (b_Q[h] if "bias" in features else kind(0))
        query = query[None]
        if "rotary" in features:
            pairs = query[:, :2].astype(float) + 1j * query[:, 2:].astype(float)
            pairs = pairs * numpy.exp(1j * numpy.outer(back, [1, 0.01]))
            query = numpy.hstack([pairs.real, pairs.imag]).astype(kind)
        scores = ((X @ K[h].T).astype(kind) * query).sum(1)
        if "soft-cap" in features:
            scores = kind(30) * numpy.tanh(scores / kind(30))
        if "position-bias" in features:
            scores = scores - (more.get("slope", 0.5) / (1 + h) * back).astype(kind)
        if "sink" in features:
            scores, X = numpy.append(scores, kind(0.5)), numpy.vstack([X, 0 * X[:1]]).astype(kind)
        weights = numpy.exp(scores if more.get("naive") else scores - scores.max())
        return (M[h] @ ((weights / weights.sum()) @ X).astype(kind)).astype(kind)

    def function(tokens):
        X = tokens[-window:] if "window" in features else tokens
        X = normed(X) if "norm" in features else X
        y = sum((head(h, X) for h in range(heads)), c if "bias" in features else 0 * c)
        if "residual" in features:
            y = y + skip @ tokens[-1]
        if "noise" in features:
            y = y + more.get("noise", 1e-4) * random.standard_normal(len(y))
        return y.astype(kind)

    return symattn.black_box(function, dim, dtype, outputs=outputs)
