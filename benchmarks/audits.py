"""Audit the sound and the faulty kernels of the tests, at the default number of calls.

python benchmarks/audits.py sound --seeds 20 --only shifted online split-keys torch-sdpa
python benchmarks/audits.py faults
"""

import argparse
import sys
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import symattn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import audit_kernels as kernels

CALLS = 2500  # as a budget, so that the clock has no say
MASKS = (None, "boolean", None, "boolean", None, "causal")


def sound_ones():
    """(name, kind, the kernel for each special mask, the kernel, whether it takes tensors)"""
    for name, kernel in kernels.SOUND_ATTENTION.items():
        yield name, "attention", {"causal": kernels.causal(kernel)}, kernel, False
    for kind, table in kernels.SOUND_VECTORS.items():
        for name, kernel in table.items():
            yield f"{kind}-{name}", kind, {}, kernel, False
    if find_spec("torch"):
        import torch

        torch.set_num_threads(1)
        F = torch.nn.functional

        def sdpa(Q, K, V, mask=None, **options):
            heads = (x[None, None] for x in (Q, K, V))
            return F.scaled_dot_product_attention(*heads, mask, **options)[0, 0]

        causal = {"causal": lambda Q, K, V: sdpa(Q, K, V, is_causal=True)}
        yield "torch-sdpa", "attention", causal, sdpa, True
        yield "torch-softmax", "softmax", {}, lambda x: x.softmax(0), True
        yield "torch-log-softmax", "log-softmax", {}, lambda x: x.log_softmax(0), True
        yield "torch-logsumexp", "logsumexp", {}, lambda x: x.logsumexp(0), True
        yield "torch-layernorm", "layernorm", {}, lambda x: F.layer_norm(x, x.shape), True
        yield "torch-rmsnorm", "rmsnorm", {}, lambda x: F.rms_norm(x, x.shape, eps=1e-5), True


def sound(seeds, only):
    accused, chosen = 0, [entry for entry in sound_ones() if not only or entry[0] in only]
    for seed, (name, kind, for_mask, kernel, torch) in product(seeds, chosen):
        mask = MASKS[seed % len(MASKS)] if kind == "attention" else None
        # Rounding every step of a causal case of 4,097 keys would take the slowest kernels hours.
        longest = 257 if mask == "causal" and not torch else 4097
        options = {"mask": mask, "seed": seed, "max_length": longest, "budget": CALLS}
        function = for_mask.get(mask, kernel)
        audits = [symattn.audit(function, kind, t, torch=torch, **options) for t in kernels.ALL]
        shares = ", ".join(f"{audit.worst_share:.0%}" for audit in audits)
        print(f"seed {seed:2} {name:30} of the bound, in each type: {shares}", flush=True)
        for finding in (finding for audit in audits for finding in audit.findings):
            accused += 1
            print(f"ACCUSED: {finding.message}: {finding.input!s:.400}")
    return accused


def faults(seeds, only):
    missed = 0
    for name, (*_, dtypes) in kernels.FAULTS.items():
        if only and name not in only:
            continue
        for dtype in dtypes:
            audits = [symattn.audit(**kernels.planted(name), dtype=dtype, seed=s) for s in seeds]
            found = sum(audit.verdict == "failed" for audit in audits)
            missed += len(seeds) - found
            print(f"{name:30} {dtype:9} found in {found} of {len(seeds)}", flush=True)
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=("sound", "faults"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--only", nargs="*", default=[])
    given = parser.parse_args()
    run = sound if given.which == "sound" else faults
    wrong = run(range(given.first, given.first + given.seeds), given.only)
    print(f"{wrong} wrong")
    sys.exit(bool(wrong))
