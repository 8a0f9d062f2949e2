"""Section 4.1. The paper takes a learner for the ReLU network as given; ours is a reconstruction.

A d x m matrix A is a square one padded with zeros, so this covers every m.
"""

import symattn


def pooled(x: str, query: str) -> str:
    """The weighted mean of the tokens x of the sequence X."""
    return f"sum(X, exp({x} @ W @ {query}) * {x}) / sum(X, exp({x} @ W @ {query}))"


def recovers_a_transformer() -> bool:
    target = symattn.random_target(3, hidden=4)
    result = symattn.learn(symattn.oracle(target), method="transformer")
    return result.status == "exact" and result.matches_target is True


@symattn.script("sec-4.1", "A one-layer transformer reduces to one head", origin="paper")
def transformer(p: symattn.Proof) -> None:
    p.declare(vectors="a b x w_o", matrices="W A", sequences="X")
    p.let("z", pooled("X[i]", "X[-1]"))
    p.let("z_neg", pooled("(-X[i])", "(-X[-1])"))
    p.let("T", "w_o @ relu(A.T @ z)")
    p.let("T_neg", "w_o @ relu(A.T @ z_neg)")
    p.let("z_ab", "b + sigmoid(a @ W @ b)*a")
    p.let("D", "w_o @ relu(A.T @ z_ab) - w_o @ relu(-A.T @ z_ab)")
    inversion = p.cite("length-two", "inversion")

    p.have("z_neg == -z", "negating X keeps every score")
    p.have("relu(x) - relu(-x) == x", "entry by entry")
    p.have("T - T_neg == attn(W, A @ w_o, X)", "so T(X) - T(-X) is a head", name="negation")
    p.have(
        "softmax([(a + b) @ W @ b, b @ W @ b])[0]*(a + b) "
        "+ softmax([(a + b) @ W @ b, b @ W @ b])[1]*b == z_ab",
        "on the probe [a + b; b], z is z_ab, so D is T(X) - T(-X)",
    )
    recovery = "logit((D - b @ A @ w_o)/(a @ A @ w_o)) == a @ W @ b"
    p.have(
        recovery,
        "and the probes of thm-4.1 give W",
        assume="a @ A @ w_o != 0",
        using=[inversion.at(v="A @ w_o")],
    )
    p.have(
        "w_o @ relu(A.T @ x) == x @ A @ w_o/2 + w_o @ abs(A.T @ x)/2",
        "on one token, T is a linear part plus kinks",
        origin="reconstructed",
    )
    p.have(
        "relu(s + t*(r - s)) == relu(s) + t*(relu(r) - relu(s))",
        "a unit is linear between two points on one side of its kink, which serves A w_o = 0",
        assume=["0 <= t <= 1", "r*s >= 0"],
        origin="extension",
    )
    p.instance(
        "the learner finds the kinks, and so the same function, for d = 3 with 4 hidden units",
        recovers_a_transformer,
        origin="reconstructed",
    )
    p.refute(
        recovery,
        "this is why the paper asks for A w_o != 0",
        assume=["A != 0", "w_o != 0", "A @ w_o == 0"],
    )
    p.refute("T_neg == -T", "T is not odd, so the difference is needed")


if __name__ == "__main__":
    symattn.run_script(__file__)
