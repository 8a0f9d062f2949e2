"""Proposition 7.1. The example is ours."""

import symattn


@symattn.script("prop-7.1", "Multi-head parameters are not identifiable", origin="paper")
def not_identifiable(p: symattn.Proof) -> None:
    p.declare(vectors="u v v_1 v_2", matrices="W M", sequences="X")

    linear = p.have(
        "attn(W, v + u, X) == attn(W, v, X) + attn(W, u, X)",
        "the weights do not depend on v, so a head is linear in v",
        name="linear",
    )
    p.have(
        "attn(W, v_1 + u, X) + attn(W, v_2 - u, X) == attn(W, v_1, X) + attn(W, v_2, X)",
        "so two heads that share W can trade any u",
        using=[linear.at(v="v_1"), linear.at(v="v_2", u="-u")],
        origin="reconstructed",
    )
    p.have(
        "v_1 + u != v_1 and v_1 + u != v_2",
        "and the new heads are not the old ones in another order",
        assume=["u != 0", "u != v_2 - v_1"],
        origin="reconstructed",
    )
    p.refute(
        "attn(W, v_1 + u, X) + attn(M, v_2 - u, X) == attn(W, v_1, X) + attn(M, v_2, X)",
        "the trade needs the heads to share W",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
