"""The measured query counts of docs/extensions.md, beside the published formulas.

python benchmarks/query_counts.py            # about a minute
python benchmarks/query_counts.py --real     # distilgpt2 heads: downloads 353 MB
python benchmarks/query_counts.py --largest  # d = 128, H = 8: a few minutes
"""

import argparse
import sys

import symattn

CHECKPOINT = "distilbert/distilgpt2"


def row(*cells):
    print("|", " | ".join(f"{x:,}" if isinstance(x, int) else x for x in cells), "|", flush=True)


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def recover(target, oracle, method, pattern=None, **promises):
    result = symattn.learn(
        symattn.oracle(target, oracle, noise_pattern=pattern), method, **promises
    )
    if not result.matches_target:
        sys.exit(f"{method} from {oracle} answers missed its target: {result.reason}")
    return result


def multi_head(cases):
    published = "arXiv:2608.03294", "ePrint 2026/1678"
    header("Target", "Answers", "Status", "Queries", "Parameters", *published)
    for name, target, oracle in cases:
        result = recover(target, oracle, "multi-head")
        d, H = target.dim, len(target.heads)
        counts = H * (d * d + d), 4 * H * d * d - 2 * H + 1, d + 2 * H * (1 + d + d * d)
        measured = oracle, result.status, result.queries
        row(f"{name}, d = {d}, H = {H}", *measured, *counts)


def random_heads(dim, heads, oracle):
    return "random", symattn.random_target(dim, seed=1, heads=heads), oracle


def float_heads():
    header("Target", "Answers", "Queries", "Worst relative error, of 5 targets")
    for heads, oracle in ((6, "float64"), (3, "float32")):
        targets = [symattn.random_target(8, seed, heads=heads) for seed in range(5)]
        results = [symattn.learn(symattn.oracle(target, oracle)) for target in targets]
        error = max(symattn.distance(r.model, t) for r, t in zip(results, targets, strict=True))
        row(f"random, d = 8, H = {heads}", oracle, max(r.queries for r in results), f"{error:.0e}")


def low_rank(cases):
    header("Target", "Answers", "Status", "Queries", "Parameters", "d + d^2")
    for name, target, oracle in cases:
        result = recover(target, oracle, "low-rank")
        d, r = target.dim, result.worked_out["rank"]
        counts = result.queries, d + r * (2 * d - r), d + d * d
        row(f"{name}, d = {d}, r = {r}", oracle, result.status, *counts)


def long_probes():
    header("Noise pattern", "`--margin`", "Queries", "Bound on the error in W", "True error")
    target = symattn.Attention(symattn.random_target(16, seed=1).W, [1, "1e-30", *[0] * 14])
    for pattern, margin in (("random", None), ("hostile", None), ("random", 1), ("hostile", 1)):
        result = recover(target, "noise:1", "long-probes", pattern, epsilon="1e-6", margin=margin)
        errors = result.error_bound, (result.model.W - target.W).norm()
        row(pattern, margin or "none", result.queries, *(f"{float(error):.1e}" for error in errors))


def real_heads():
    pair = symattn.import_head(CHECKPOINT, 0, [0, 1], coordinates=32)
    multi_head([("distilgpt2", pair, oracle) for oracle in ("exact", "bits:600")])
    low_rank([("distilgpt2", symattn.import_head(CHECKPOINT, 0, 0), "exact")])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--real", action="store_true")
    choice.add_argument("--largest", action="store_true")
    arguments = parser.parse_args()
    if arguments.real:
        real_heads()
    elif arguments.largest:
        multi_head([random_heads(128, 8, "bits:600")])
    else:
        sizes = ((8, 2, "exact"), (32, 8, "exact"), (32, 8, "bits:600"))
        multi_head([random_heads(*size) for size in sizes])
        sizes = ((32, 2, "exact"), (32, 2, "bits:256"), (128, 8, "exact"))
        low_rank([("random", symattn.random_target(d, 1, rank=r), spec) for d, r, spec in sizes])
        float_heads()
        long_probes()


if __name__ == "__main__":
    main()
