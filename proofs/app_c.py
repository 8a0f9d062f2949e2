"""Appendix C. The paper announces the result; this statement and this method are ours.

P projects onto the subspace of the head (W, v), and (M, u) is any one of the other heads.
"""

import symattn


@symattn.script("app-c", "Heads in known orthogonal subspaces come apart", origin="reconstructed")
def orthogonal_heads(p: symattn.Proof) -> None:
    p.declare(vectors="a b u v", matrices="P W M", sequences="X")
    p.let("Z", "sum(X, exp((P @ X[i]) @ M @ (P @ X[-1])))")
    p.let("other", "sum(X, exp((P @ X[i]) @ M @ (P @ X[-1]))/Z * ((P @ X[i]) @ u))")
    p.let("y", "attn(W, v, [P @ a + P @ b, P @ b]) + attn(M, u, [P @ a + P @ b, P @ b])")
    inversion = p.cite("length-two", "inversion")
    orthogonal, signal = "P.T @ u == 0", "(P @ a) @ v != 0"
    recovery = "logit((y - (P @ b) @ v)/((P @ a) @ v)) == (P @ a) @ W @ (P @ b)"

    p.have("other == 0", "tokens from the subspace silence every other head", assume=orthogonal)
    p.have(
        "attn(W, v, [P @ a]) + attn(M, u, [P @ a]) == (P @ a) @ v",
        "so dim U queries give v on the subspace",
        assume=orthogonal,
    )
    p.have(
        recovery,
        "and (dim U)^2 queries give W on it, as in thm-4.1",
        assume=[orthogonal, signal],
        using=[inversion.at(a="P @ a", b="P @ b")],
    )
    p.have(
        "a @ W @ b == (P @ a) @ W @ (P @ b) and a @ v == (P @ a) @ v",
        "which is all of a head that lives there",
        assume=["P == P.T", "W == P @ W @ P", "v == P @ v"],
    )
    p.refute(recovery, "this is why the subspaces must be orthogonal", assume=signal)


if __name__ == "__main__":
    symattn.run_script(__file__)
