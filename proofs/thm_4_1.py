"""Theorem 4.1. The pivot and the mixed probe are ours.

The learner asks d queries for v_hat, and then one query for each entry of W_hat.
The first steps are about any vectors e_i and e_j, and the later ones about the axes e(i) and e(j).
"""

import symattn


@symattn.script("thm-4.1", "d + d^2 value queries give (W, v) exactly", origin="paper")
def exact_recovery(p: symattn.Proof) -> None:
    p.declare(vectors="e_i e_j v u", matrices="W M", sequences="X", indices="i j m < len(v)")
    p.let("d", "len(v)")
    p.let("e(i)", "basis(d, i)")
    p.let("v_i", "attn(W, v, [e_i])")
    p.let("v_j", "attn(W, v, [e_j])")
    p.let("y_ij", "attn(W, v, [e_i + e_j, e_j])")
    p.let("v_hat", "[attn(W, v, [e(i)]) for i in range(d)]")
    p.let("read(a, j)", "logit((attn(W, v, [a + e(j), e(j)]) - v_hat[j])/(a @ v_hat))")
    p.let("mix(i)", "1 if v_hat[i] == 0 else 0")
    p.let("entry(i, j, c)", "read(e(i) + c*e(m), j) - c*read(e(m), j)")
    p.let("W_hat", "[[entry(i, j, mix(i)) for j in range(d)] for i in range(d)]")
    inversion = p.cite("length-two", "inversion")
    pivot, ours = "v_hat[m] != 0", "reconstructed"

    p.have("v_hat == v", "d queries give v", name="values")
    p.have(
        "any(v_hat[i] != 0 for i in range(d))",
        "so there is a pivot m",
        assume="v != 0",
        origin=ours,
    )
    p.have(
        "logit((y_ij - v_j)/v_i) == e_i @ W @ e_j",
        "where v_i != 0, one more query gives W_ij",
        assume="v_i != 0",
        using=[inversion.at(a="e_i", b="e_j")],
        name="entry",
    )
    mixed = p.have(
        "entry(i, j, c) == W[i, j]",
        "a multiple of the pivot can be mixed in, and taken out again by the pivot's own query",
        assume=["v[i] + c*v[m] != 0", "v[m] != 0"],
        origin=ours,
    )
    signal = p.have(
        "v[i] + mix(i)*v[m] != 0", "which is needed just where v_i = 0", assume=pivot, origin=ours
    )
    each = p.have(
        "entry(i, j, mix(i)) == W[i, j]",
        assume=pivot,
        using=[signal, mixed.at(c="mix(i)")],
        origin=ours,
    )
    p.have(
        "W_hat == W", "so d^2 more queries give all of W", assume=pivot, using=[each], name="matrix"
    )
    same_answers = [
        "attn(M, u, [e_i]) == v_i",
        "attn(M, u, [e_j]) == v_j",
        "attn(M, u, [e_i + e_j, e_j]) == y_ij",
    ]
    p.have(
        "e_i @ M @ e_j == e_i @ W @ e_j",
        "any head that gives the same answers has the same entry",
        assume=[*same_answers, "v_i != 0"],
    )
    p.have("attn(W, v, X) == 0", "if v = 0, no output depends on W", assume="v == 0")
    p.refute(
        "e_i @ M @ e_j == e_i @ W @ e_j",
        "this is why the theorem asks for v != 0",
        assume=[*same_answers, "v == 0"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
