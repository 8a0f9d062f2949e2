"""Theorem 4.1. The pivot and the mixed probe are ours.

e_i, e_j and e_p are any vectors, so in particular any axes. Then e_i . v is the entry v_i, and
e_i . W e_j is the entry W_ij. Each entry takes one query, which makes d + d^2.
"""

import symattn


@symattn.script("thm-4.1", "d + d^2 value queries give (W, v) exactly", origin="paper")
def exact_recovery(p: symattn.Proof) -> None:
    p.declare(vectors="e_i e_j e_p v u", matrices="W M", sequences="X")
    p.let("v_i", "attn(W, v, [e_i])")
    p.let("v_j", "attn(W, v, [e_j])")
    p.let("v_p", "attn(W, v, [e_p])")
    p.let("y_ij", "attn(W, v, [e_i + e_j, e_j])")
    p.let("y_pj", "attn(W, v, [e_p + e_j, e_j])")
    p.let("y_mix", "attn(W, v, [e_i + e_p + e_j, e_j])")
    value, inversion = p.cite("length-one", "value"), p.cite("length-two", "inversion")

    p.have("v_i == e_i @ v", "d queries give v", using=[value.at(x="e_i")])
    plain = p.have(
        "logit((y_ij - v_j)/v_i) == e_i @ W @ e_j",
        "where v_i != 0, one more query gives W_ij",
        assume="v_i != 0",
        using=[inversion.at(a="e_i", b="e_j")],
        name="entry",
    )
    p.have(
        "logit((y_mix - v_j)/v_p) - logit((y_pj - v_j)/v_p) == e_i @ W @ e_j",
        "where v_i = 0, mix in a pivot p, which exists as v != 0; y_pj was asked for already",
        assume=["v_i == 0", "v_p != 0"],
        using=[inversion.at(a="e_i + e_p", b="e_j"), plain.at(e_i="e_p")],
        origin="reconstructed",
    )
    same_answers = [
        "attn(M, u, [e_i]) == v_i",
        "attn(M, u, [e_j]) == v_j",
        "attn(M, u, [e_i + e_j, e_j]) == y_ij",
    ]
    p.have(
        "e_i @ M @ e_j == e_i @ W @ e_j",
        "so any head that gives the same answers has the same entry",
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
