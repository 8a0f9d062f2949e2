"""When two multi-head models are the same function. The sequence S only counts: it has k rows."""

import symattn


def separates_a_tiny_difference() -> bool:
    def model(entry: str) -> symattn.MultiHead:
        first = symattn.Attention([[entry, 0], [0, 1]], [1, 2])
        return symattn.MultiHead([first, symattn.Attention([[0, 1], [1, 0]], [1, 2])])

    witness = symattn.compare(model("0"), model("1e-40")).witness
    return witness is not None and symattn.oracle(model("0"))(witness) != symattn.oracle(
        model("1e-40")
    )(witness)


@symattn.script("canonical-heads", "Equal functions have equal canonical heads", origin="extension")
def canonical_heads(p: symattn.Proof) -> None:
    p.declare(vectors="a b v", matrices="W", sequences="X S")
    p.let("k", "sum(S, 1)")
    p.let("w_1", "exp((a + b) @ W @ b)")
    p.let("w_0", "exp(b @ W @ b)")
    p.let("y_k", "(sum(S, w_1*((a + b) @ v)) + w_0*(b @ v))/(sum(S, w_1) + w_0)")

    p.cite("prop-7.1", "linear")
    p.have("attn(W, 0*v, X) == 0", "so merging heads that share W, and dropping v = 0, is safe")
    p.have(
        "y_k == b @ v + (a @ v)*k/(k + exp(-a @ W @ b))",
        "on k copies of a + b and then b, each head adds one pole in k",
        name="pole",
    )
    p.have(
        "attn(W, v, [a + b, a + b, b]) == b @ v + (a @ v)*sigmoid(a @ W @ b + log(2))",
        "which for k = 2 is a shifted sigmoid",
        name="length-three",
    )
    poles = ["z > 0", "z' > 0", "c != 0", "c/(1 + z) == c'/(1 + z')", "c/(2 + z) == c'/(2 + z')"]
    cleared = p.have(
        "c*(n + z') == c'*(n + z)", assume=["n > 0", *poles[:2], "c/(n + z) == c'/(n + z')"]
    )
    both = ["c*(1 + z') == c'*(1 + z)", "c*(2 + z') == c'*(2 + z)"]
    residue = p.have("c == c'", assume=both)
    place = p.have("z == z'", assume=["c != 0", "c == c'", both[0]])
    p.have(
        "z == z' and c == c'",
        "two values of k fix one pole and its residue",
        assume=poles,
        using=[cleared.at(n="1"), cleared.at(n="2"), residue, place],
    )
    p.cited(
        "for any number of heads, models with different canonical heads are different functions",
        "Kim, Kim and Guo, arXiv:2608.03294",
    )
    p.instance(
        "compare separates two models with d = 2, H = 2 that differ by 1e-40 in one entry",
        separates_a_tiny_difference,
    )
    p.refute(
        "z == z'",
        "one value of k does not fix a pole",
        assume=["z > 0", "z' > 0", "c != 0", "c/(1 + z) == c'/(1 + z')"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
