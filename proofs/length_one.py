"""Section 4."""

import symattn


@symattn.script("length-one", "One token reveals its product with v", origin="paper")
def length_one(p: symattn.Proof) -> None:
    p.declare(vectors="x v", matrices="W", sequences="X")
    p.let("Z", "sum(X, exp(X[i] @ W @ X[-1]))")

    p.have(
        "attn(W, v, X) == sum(X, exp(X[i] @ W @ X[-1])/Z * (X[i] @ v))",
        "the definition of a head",
    )
    p.have("softmax([x @ W @ x])[0] == 1", "a lone token gets all the weight")
    p.have("attn(W, v, [x]) == x @ v", "so the d axes give the d entries of v", name="value")
    p.refute("attn(W, v, X) == X[-1] @ v", "in a longer sequence the other tokens count too")


if __name__ == "__main__":
    symattn.run_script(__file__)
