"""The error of `full` in each float type, on a NumPy head with d = 64 and one tiny entry of v."""

import numpy

import symattn

random = numpy.random.default_rng(0)
W, v = random.uniform(-100, 100, (64, 64)), random.uniform(-1, 1, 64)
v[0] = 1e-12


def head(X):
    scores = (X @ (W.astype(X.dtype) @ X[-1])).astype(X.dtype)
    weights = numpy.exp(scores - scores.max())
    values = (X @ v.astype(X.dtype)).astype(X.dtype)
    return X.dtype.type((weights / weights.sum()) @ values)


for name in ("float64", "float32", "float16", "bfloat16"):
    for bound in (None, 4096):
        result = symattn.learn(symattn.black_box(head, 64, name), norm_bound=bound)
        error = numpy.linalg.norm(numpy.array(result.model.W, float) - W) / numpy.linalg.norm(W)
        print(f"{name:8}  norm bound {bound}  {result.queries} queries  relative error {error:.0e}")
