"""Appendix C. The paper announces the result; this statement and this method are ours.

The head (W, v) lives in the span of the r rows of E, an orthonormal basis of its subspace. There are
H other heads. Head h has the values U[h] and the matrix Q^T diag(G[h]) K, which is no restriction:
with one row of Q and K for each pair of axes, G[h] lists the entries of any matrix.
"""

import symattn


@symattn.script("app-c", "Heads in known orthogonal subspaces come apart", origin="reconstructed")
def orthogonal_heads(p: symattn.Proof) -> None:
    p.declare(
        vectors="a[d] b[d] v[d] z[r]",
        matrices="W[d, d] E[r, d] C[r, r] U[H, d] G[H, n] Q[n, d] K[n, d] X[N, d]",
        indices=["i j m < r", "h < H"],
    )
    p.let("other(h, X)", "attn(Q.T @ diag(G[h]) @ K, U[h], X)")
    p.let("f(X)", "attn(W, v, X) + sum(other(h, X) for h in range(H))")
    p.let("v_hat", "[f([E[i]]) for i in range(r)]")
    p.let("read(a, b, signal)", "logit((f([a + b, b]) - f([b]))/signal)")
    p.let("mix(i)", "1 if v_hat[i] == 0 else 0")
    p.let(
        "entry(i, j, c)",
        "read(E[i] + c*E[m], E[j], v_hat[i] + c*v_hat[m]) - c*read(E[m], E[j], v_hat[m])",
    )
    p.let("W_hat", "[[entry(i, j, mix(i)) for j in range(r)] for i in range(r)]")
    orthogonal, pivot = "all(U @ E[i] == 0 for i in range(r))", "v_hat[m] != 0"

    p.have(
        "f(X) == attn(W, v, X)",
        "tokens from the subspace silence every other head",
        assume="X @ U.T == 0",
    )
    one = p.have("f([a]) == a @ v", assume="U @ a == 0")
    two = p.have("f([a + b, b]) == attn(W, v, [a + b, b])", assume=["U @ a == 0", "U @ b == 0"])
    value = p.have("v_hat[i] == E[i] @ v", assume=orthogonal, using=[one.at(a="E[i]")])
    p.have(
        "E.T @ z == v",
        assume=["z == E @ v", "v == E.T @ (E @ v)"],
    )
    score = p.have(
        "read(a, b, s) == a @ W @ b",
        assume=["U @ a == 0", "U @ b == 0", "s == a @ v", "s != 0"],
        using=[one.at(a="b"), two],
    )
    p.refute(
        "read(a, b, a @ v) == a @ W @ b",
        "this is why the subspaces must be orthogonal",
        assume="a @ v != 0",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
