"""Sound kernels, and ones with a planted fault each, for the tests and benchmarks of audits.

The sound ones round to the input's type after every step, which is the worst that sound code does.
"""

from functools import partial
from math import log2, sqrt

import numpy as np

EPS = 1e-5
LOG2E = log2(np.e)


def wide(x):
    return x.astype(np.float64 if x.dtype == np.float64 else np.float32)


def like(x, number):
    return np.asarray(number).astype(x.dtype)


def in_order(x, axis=-1):
    """A sum from left to right, rounded at each step."""
    return np.cumsum(x, axis=axis, dtype=x.dtype).take(-1, axis=axis)


def scores_of(Q, K, mask=None, hidden=-np.inf):
    s = like(Q, Q @ K.T) * like(Q, 1 / sqrt(Q.shape[1]))
    return s if mask is None else np.where(mask, s, like(s, hidden))


def finite(top):
    return np.where(top == -np.inf, like(top, 0), top)


def causal(kernel):
    return lambda Q, K, V: kernel(Q, K, V, np.tri(len(Q), dtype=bool))


def widened(kernel):
    def run(*arrays):
        return like(arrays[0], kernel(*(a if a.dtype == bool else wide(a) for a in arrays)))

    return run


# Sound attention


def weigh(s, V):
    p = np.exp(s - s.max(axis=1, keepdims=True))
    return like(V, (p / p.sum(axis=1, keepdims=True)) @ V)


def shifted(Q, K, V, mask=None):
    return weigh(scores_of(Q, K, mask), V)


def online(Q, K, V, mask=None, block=64, start=-np.inf, guard=finite, rescale=(1, 1), end=None):
    s = scores_of(Q, K, mask)
    top = np.full((len(Q), 1), start, Q.dtype)
    total, sums = np.zeros_like(top), np.zeros((len(Q), V.shape[1]), Q.dtype)
    for j in range(0, len(K) if end is None else end(len(K)), block):
        new = np.maximum(top, s[:, j : j + block].max(axis=1, keepdims=True))
        p, old = np.exp(s[:, j : j + block] - guard(new)), np.exp(top - guard(new))
        total = (total * old if rescale[0] else total) + in_order(p)[:, None]
        sums = (sums * old if rescale[1] else sums) + like(V, p @ V[j : j + block])
        top = new
    return sums / total


def _part(s, V):
    top = finite(s.max(axis=1, keepdims=True))
    p = np.exp(s - top)
    total = p.sum(axis=1, keepdims=True)
    return like(V, p @ V) / np.where(total == 0, like(V, 1), total), top + np.log(total)


def split_keys(Q, K, V, mask=None, splits=4):
    """Flash decoding: parts are merged by their logsumexp."""
    s = scores_of(Q, K, mask)
    parts = [_part(s[:, j], V[j]) for j in np.array_split(range(len(K)), min(splits, len(K)))]
    logs = np.stack([log for _, log in parts])
    weights = np.exp(logs - logs.max(axis=0))
    return in_order(weights / in_order(weights, 0) * np.stack([y for y, _ in parts]), 0)


def ring(Q, K, V, mask=None, block=32):
    """A running mean, with the total kept as its logarithm."""
    s, y, log = scores_of(Q, K, mask), None, None
    for j in range(0, len(K), block):
        part, part_log = _part(s[:, j : j + block], V[j : j + block])
        if y is None:
            y, log = part, part_log
        else:
            new = np.logaddexp(log, part_log)
            y, log = y + np.exp(part_log - finite(new)) * (part - y), new
    return y


def running_mean(Q, K, V, mask=None):
    s, one = scores_of(Q, K, mask)[:, :, None], like(Q, 1)
    top, total, y = np.full_like(s[:, 0], -np.inf), like(Q, 0), like(Q, 0)
    for j in reversed(range(len(K))):
        new = np.maximum(top, s[:, j])
        weight = np.exp(s[:, j] - finite(new))
        top, total = new, total * np.exp(top - finite(new)) + weight
        y = y + weight / np.where(total == 0, one, total) * (V[j] - y)
    return y


def tree(Q, K, V, mask=None):
    """Pairs of parts are blended by the sigmoid of the gap between their logs."""

    def merged(s, V):
        if len(V) == 1:
            return V, s
        half, one = len(V) // 2, like(V, 1)
        (a, log_a), (b, log_b) = merged(s[:, :half], V[:half]), merged(s[:, half:], V[half:])
        share = one / (one + np.exp(finite(log_b) - log_a))
        share = np.where(log_b == -np.inf, one, share)
        return share * a + (one - share) * b, np.logaddexp(log_a, log_b)

    return merged(scores_of(Q, K, mask), V)[0] * np.ones((len(Q), 1), V.dtype)


def through_logsumexp(Q, K, V, mask=None):
    s = scores_of(Q, K, mask)
    log = np.logaddexp.accumulate(s, axis=1, dtype=s.dtype)[:, -1:]
    return in_order(np.exp(s - log)[:, :, None] * V, 1)


def base_two(Q, K, V, mask=None):
    """Both Q and K carry a share of the scale, and every sum runs from left to right."""
    root = like(Q, sqrt(LOG2E / sqrt(Q.shape[1])))
    s = in_order((Q * root)[:, None] * (K * root))
    s = s if mask is None else np.where(mask, s, like(s, -np.inf))
    p = np.exp2(s - s.max(axis=1, keepdims=True))
    return in_order(p[:, :, None] * V, 1) * (like(p, 1) / in_order(p))[:, None]


def least_float_mask(Q, K, V, mask=None):
    s = scores_of(wide(Q), wide(K))
    least = -65504 if Q.dtype == np.float16 else -0.7 * np.finfo(s.dtype).max
    return like(V, weigh(s if mask is None else s + like(s, ~mask * least), wide(V)))


SOUND_ATTENTION = {
    "shifted": shifted,
    "online": online,
    "split-keys": split_keys,
    "shifted-wide": widened(shifted),
    "online-by-key": partial(online, block=1),
    "ring": ring,
    "ring-by-key": partial(ring, block=1),
    "running-mean": running_mean,
    "tree": tree,
    "through-logsumexp": through_logsumexp,
    "base-two": base_two,
    "least-float-mask": least_float_mask,
}


# Sound functions of a vector


def logsumexp(x):
    return x.max() + np.log(np.exp(x - x.max()).sum())


def running_logsumexp(x):
    return np.logaddexp.accumulate(x, dtype=x.dtype)[-1]


def softmax(x):
    p = np.exp(x - x.max())
    return p / in_order(p)


def online_total(x, block=8, guard=finite):
    top, total = like(x, -np.inf), like(x, 0)
    for j in range(0, len(x), block):
        new = np.maximum(top, x[j : j + block].max())
        total = total * np.exp(top - guard(new)) + in_order(np.exp(x[j : j + block] - guard(new)))
        top = new
    return top, total


def online_softmax(x, **options):
    top, total = online_total(x, **options)
    return np.exp(x - top) * (like(x, 1) / total)


def log_softmax(x):
    return (x - x.max()) - np.log(in_order(np.exp(x - x.max())))


def for_squares(x):
    """Only float16 lacks the range."""
    return wide(x) if x.dtype == np.float16 else x


def rmsnorm(x, eps=EPS):
    w = for_squares(x)
    return like(x, w / np.sqrt(in_order(w * w) / like(w, len(x)) + like(w, eps)))


def layernorm(x, eps=EPS):
    return rmsnorm(x - in_order(x) / like(x, len(x)), eps)


def welford(x):
    w = for_squares(x)
    mean = squares = w.dtype.type(0)
    for entry, count in zip(w, like(w, range(1, len(x) + 1)), strict=True):
        step = entry - mean
        mean = mean + step / count
        squares = squares + step * (entry - mean)
    scale = like(w, 1) / np.sqrt(squares / like(w, len(x)) + like(w, EPS))
    return like(x, w * scale - mean * scale)


SOUND_VECTORS = {
    "softmax": {
        "shifted": softmax,
        "online": online_softmax,
        "through-logsumexp": lambda x: np.exp(x - logsumexp(x)),
        "base-two": lambda x: softmax_of(np.exp2((t := x * like(x, LOG2E)) - t.max())),
    },
    "log-softmax": {
        "shifted": log_softmax,
        "through-logsumexp": lambda x: x - logsumexp(x),
        "running": lambda x: x - running_logsumexp(x),
    },
    "logsumexp": {
        "shifted": logsumexp,
        "running": running_logsumexp,
        "online": lambda x: (both := online_total(x))[0] + np.log(both[1]),
    },
    "layernorm": {"two-pass": layernorm, "welford": welford, "wide": widened(layernorm)},
    "rmsnorm": {"plain": rmsnorm, "wide": widened(rmsnorm)},
}


def softmax_of(weights):
    return weights / weights.sum()


# Faults. Each is otherwise worked out in float32 at least, so that it alone is at fault.


def with_scores(change):
    return lambda Q, K, V, mask=None: weigh(change(scores_of(Q, K, mask)), V)


def with_weights(change):
    def kernel(Q, K, V, mask=None):
        p = change(scores_of(Q, K, mask))
        return p @ V / p.sum(axis=1, keepdims=True)

    return kernel


def gaps(s):
    return s - s.max(axis=-1, keepdims=True)


def padded(array, block):
    return np.pad(array, [(0, -len(array) % block)] + [(0, 0)] * (array.ndim - 1))


def unweighted_splits(Q, K, V):
    return np.mean([shifted(Q, K[j : j + 512], V[j : j + 512]) for j in range(0, len(K), 512)], 0)


def overlapping_tail(Q, K, V):
    n = len(K)
    keys = np.r_[0 : n // 128 * 128, n - 128 : n] if n > 128 and n % 128 else np.arange(n)
    return shifted(Q, K[keys], V[keys])


def lost_queries(Q, K, V):
    y = shifted(Q, K, V)
    y[max(256, len(Q) // 256 * 256) :] = 0
    return y


def masked_after_the_maximum(Q, K, V, mask):
    p = np.exp(gaps(scores_of(Q, K))) * mask
    return p @ V / p.sum(axis=1, keepdims=True)


def small_constant(Q, K, V):
    p = np.exp(gaps(scores_of(Q, K)))
    return p @ V / (p.sum(axis=1, keepdims=True) + 1e-6)


def through(dtype, kernel):
    return lambda *arrays: kernel(*(a.astype(dtype).astype(a.dtype) for a in arrays))


def one_pass(x):
    return (x - x.mean()) / np.sqrt((x * x).mean() - x.mean() ** 2 + EPS)


def cubic_exp(x):
    whole = np.floor(t := np.maximum(x * LOG2E, -2000))
    f = t - whole
    return np.exp2(whole) * (1 + f * (0.695976 + f * (0.224940 + f * 0.079083)))


def window(n, size):
    return np.tri(n, dtype=bool) & ~np.tri(n, k=-size, dtype=bool)


ALL = ("float64", "float32", "float16", "bfloat16")
FINE = ("float64", "float32")
WIDE_RANGE = ("float64", "float32", "bfloat16")

# name: (kind, mask, kernel, the types in which it is a fault)
FAULTS = {
    "no shift": ("attention", None, with_weights(np.exp), ALL),
    "one maximum for all rows": (
        "attention",
        None,
        with_weights(lambda s: np.exp(s - s.max())),
        ALL,
    ),
    "maximum starts at 0": ("attention", None, partial(online, start=0), ALL),
    "maximum starts at -1e4": ("attention", None, partial(online, start=-1e4), ALL),
    "total not rescaled": ("attention", None, partial(online, rescale=(0, 1)), ALL),
    "sums not rescaled": ("attention", None, partial(online, block=1024, rescale=(1, 0)), ALL),
    "maximum of the first 2,048": (
        "attention",
        None,
        with_weights(lambda s: np.exp(s - s[:, :2048].max(axis=1, keepdims=True))),
        ALL,
    ),
    "tail lost": ("attention", None, partial(online, end=lambda n: max(1, n // 64 * 64)), ALL),
    "keys past 4,096 lost": ("attention", None, partial(online, end=lambda n: min(n, 4096)), ALL),
    "tail counted twice": ("attention", None, overlapping_tail, ALL),
    "padding counts": (
        "attention",
        None,
        lambda Q, K, V: shifted(Q, *(padded(a, 256) if len(K) > 256 else a for a in (K, V))),
        ALL,
    ),
    "splits not weighted": ("attention", None, unweighted_splits, ALL),
    "last queries lost": ("attention", None, lost_queries, ALL),
    "features past 128 lost": (
        "attention",
        None,
        lambda Q, K, V: shifted(Q * (np.arange(Q.shape[1]) < 128), K, V),
        ALL,
    ),
    "no scale": ("attention", None, lambda Q, K, V: weigh(Q @ K.T, V), ALL),
    "scale from V": (
        "attention",
        None,
        lambda Q, K, V: weigh(Q @ K.T / sqrt(V.shape[1]), V),
        ALL,
    ),
    "scores clipped": ("attention", None, with_scores(lambda s: s.clip(-50, 50)), ALL),
    "scores capped": ("attention", None, with_scores(lambda s: 50 * np.tanh(s / 50)), ALL),
    "light keys dropped": (
        "attention",
        None,
        with_weights(lambda s: np.exp(gaps(s)) * (gaps(s) > -10)),
        ALL,
    ),
    "weights have a floor": (
        "attention",
        None,
        with_weights(lambda s: np.exp(np.maximum(gaps(s), -18))),
        WIDE_RANGE,
    ),
    "1e-6 in the total": ("attention", None, small_constant, FINE),
    "inputs through float16": ("attention", None, through(np.float16, shifted), WIDE_RANGE),
    "weights in float16": (
        "attention",
        None,
        with_weights(lambda s: like(s, np.exp(gaps(s)).astype(np.float16))),
        FINE,
    ),
    "mask of -1e4": (
        "attention",
        "boolean",
        lambda Q, K, V, mask: weigh(scores_of(Q, K) - 1e4 * ~mask, V),
        ALL,
    ),
    "mask of -1e9": (
        "attention",
        "causal",
        causal(lambda Q, K, V, mask: weigh(scores_of(Q, K, mask, -1e9), V)),
        WIDE_RANGE,
    ),
    "masked after the maximum": ("attention", "boolean", masked_after_the_maximum, ALL),
    "hidden first block": ("attention", "boolean", partial(online, guard=lambda top: top), ALL),
    "causal off by one": (
        "attention",
        "causal",
        lambda Q, K, V: shifted(Q, K, V, np.tri(len(Q), k=1, dtype=bool)),
        ALL,
    ),
    "causal window of 2,048": (
        "attention",
        "causal",
        lambda Q, K, V: shifted(Q, K, V, window(len(Q), 2048)),
        ALL,
    ),
    "softmax with no shift": ("softmax", None, lambda x: softmax_of(np.exp(x)), ALL),
    "shift by the mean": (
        "softmax",
        None,
        lambda x: softmax_of(np.exp(x - x[x > -np.inf].mean())),
        ALL,
    ),
    "cubic exp": ("softmax", None, lambda x: softmax_of(cubic_exp(gaps(x))), FINE),
    "-inf first": ("softmax", None, partial(online_softmax, block=128, guard=lambda top: top), ALL),
    "maximum of 1,024": (
        "softmax",
        None,
        lambda x: softmax_of(np.exp(x - finite(x[:1024].max()))),
        ALL,
    ),
    "softmax in float32": ("softmax", None, through(np.float32, softmax), ("float64",)),
    "log of softmax": ("log-softmax", None, lambda x: np.log(softmax(x)), ALL),
    "log of softmax + 1e-12": ("log-softmax", None, lambda x: np.log(softmax(x) + 1e-12), ALL),
    "ties counted once": (
        "logsumexp",
        None,
        lambda x: x.max() + np.log1p(np.exp(gaps(x))[x < x.max()].sum()),
        ALL,
    ),
    "shift by the largest size": (
        "logsumexp",
        None,
        lambda x: (top := abs(x[x > -np.inf]).max()) + np.log(np.exp(x - top).sum()),
        ALL,
    ),
    "one-pass variance": ("layernorm", None, one_pass, (*FINE, "float16")),
    "one-pass variance in the type": ("layernorm", None, one_pass, ALL),
    "variance over n - 1": (
        "layernorm",
        None,
        lambda x: (x - x.mean()) / np.sqrt(x.var() * len(x) / max(1, len(x) - 1) + EPS),
        ALL,
    ),
    "eps after the root": ("layernorm", None, lambda x: (x - x.mean()) / (x.std() + EPS), ALL),
    "moments of 4,096": (
        "layernorm",
        None,
        lambda x: (x - x[:4096].mean()) / np.sqrt(x[:4096].var() + EPS),
        ALL,
    ),
    "another eps": ("rmsnorm", None, partial(rmsnorm, eps=1e-6), ALL),
    "no eps": ("rmsnorm", None, partial(rmsnorm, eps=0), ALL),
    "squares in float16": (
        "rmsnorm",
        None,
        lambda x: x / np.sqrt(wide(np.square(x.astype(np.float16))).mean() + EPS),
        ALL,
    ),
    "mean over the padding": (
        "rmsnorm",
        None,
        lambda x: rmsnorm(padded(x, 8))[: len(x)],
        ALL,
    ),
}


def planted(name):
    """Keywords for `symattn.audit`."""
    kind, mask, kernel, _ = FAULTS[name]
    function = kernel if name.endswith("in the type") else widened(kernel)
    return {"function": function, "kind": kind, "mask": mask}
