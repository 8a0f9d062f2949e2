"""Theorem 5.1. Its probability bound is cited, and the convex program is only run."""

import symattn


def recovers_a_low_rank_head() -> bool:
    target = symattn.random_target(8, rank=1)
    result = symattn.learn(symattn.oracle(target), method="nuclear", rank=1)
    return result.status == "exact" and result.model == target and result.queries < 8 + 8**2


@symattn.script("thm-5.1", "O(rd) queries give a W of rank r", origin="paper")
def low_rank_recovery(p: symattn.Proof) -> None:
    p.declare(vectors="a b v", matrices="W M")
    p.let("m", "logit((attn(W, v, [a + b, b]) - attn(W, v, [b]))/attn(W, v, [a]))")
    inversion = p.cite("length-two", "inversion")

    p.have(
        "m == a @ W @ b",
        "once v is known, each query is one rank-one measurement of W",
        assume="a @ v != 0",
        using=[inversion],
    )
    p.have(
        "a @ (t*W + (1 - t)*M) @ b == a @ W @ b",
        "the matrices that fit a measurement form a convex set",
        assume="a @ M @ b == a @ W @ b",
    )
    p.cited(
        "with high probability, O(rd) Gaussian rank-one measurements leave W as the fit of least "
        "nuclear norm",
        "Cai and Zhang, arXiv:1310.5791",
    )
    p.instance(
        "the convex program leads to the exact W, in fewer than d + d^2 queries, for d = 8, r = 1",
        recovers_a_low_rank_head,
        origin="reconstructed",
    )
    p.refute("m == a @ W @ b", "this is why the theorem asks for v != 0", assume="v == 0")
    p.refute(
        "M == W",
        "too few measurements leave W open",
        assume=["a @ M @ b == a @ W @ b", "a != 0", "b != 0"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
