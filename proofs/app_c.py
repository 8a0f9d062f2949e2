"""Appendix C. The paper announces the result; this statement and this method are ours.

The head (W, v) lives in the span of the r rows of E, an orthonormal basis of its subspace. There
are H other heads. Head h has the values U[h] and the matrix Q^T diag(G[h]) K, which is no
restriction: with a row of Q and K for each pair of axes, G[h] lists the entries of any matrix.
"""

import symattn


@symattn.script("app-c", "Heads in known orthogonal subspaces come apart", origin="reconstructed")
def orthogonal_heads(p: symattn.Proof) -> None:
    p.declare(
        vectors="a[d] b[d] v[d] z[r]",
        matrices="W[d, d] E[r, d] C[r, r] U[H, d] G[H, n] Q[n, d] K[n, d] X[N, d]",
        indices=["i j m < r"],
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
    values = p.have(
        "v_hat == E @ v", "so r queries give v on the subspace", assume=orthogonal, using=[value]
    )
    score = p.have(
        "read(a, b, s) == a @ W @ b",
        assume=["U @ a == 0", "U @ b == 0", "s == a @ v", "s != 0"],
        using=[one.at(a="b"), two],
    )
    mixed = p.have(
        "entry(i, j, c) == E[i] @ W @ E[j]",
        "a multiple of a pivot can be mixed in, as in thm-4.1",
        assume=[orthogonal, pivot, "v_hat[i] + c*v_hat[m] != 0"],
        using=[
            value,
            value.at(i="m"),
            score.at(a="E[i] + c*E[m]", b="E[j]", s="v_hat[i] + c*v_hat[m]"),
            score.at(a="E[m]", b="E[j]", s="v_hat[m]"),
        ],
    )
    signal = p.have("x + (1 if x == 0 else 0)*y != 0", assume="y != 0")
    each = p.have(
        "entry(i, j, mix(i)) == E[i] @ W @ E[j]",
        assume=[orthogonal, pivot],
        using=[signal.at(x="v_hat[i]", y="v_hat[m]"), mixed.at(c="mix(i)")],
    )
    scores = p.have(
        "W_hat == E @ W @ E.T",
        "and r^2 queries give W on it",
        assume=[orthogonal, pivot],
        using=[each],
    )
    lives = ["v == E.T @ (E @ v)", "W == E.T @ (E @ W @ E.T) @ E"]
    vector = p.have("E.T @ z == v", assume=["z == E @ v", lives[0]])
    matrix = p.have("E.T @ C @ E == W", assume=["C == E @ W @ E.T", lives[1]])
    p.have(
        "E.T @ v_hat == v and E.T @ W_hat @ E == W",
        "which is all of a head that lives there",
        assume=[orthogonal, pivot, *lives],
        using=[values, scores, vector.at(z="v_hat"), matrix.at(C="W_hat")],
        name="head",
    )
    zero = p.have("E.T @ z == 0", assume="z == 0")
    none = p.have("v == 0", assume=["E.T @ z == v", "z == 0"], using=[zero])
    p.have(
        "v == 0",
        "so there is a pivot, unless the head is 0",
        assume=[orthogonal, lives[0], "v_hat == 0"],
        using=[values, vector.at(z="v_hat"), none.at(z="v_hat")],
    )
    p.refute(
        "read(a, b, a @ v) == a @ W @ b",
        "this is why the subspaces must be orthogonal",
        assume="a @ v != 0",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
