"""Sections 4 and 5."""

import symattn


@symattn.script("length-two", "Two tokens reveal a score", origin="paper")
def length_two(p: symattn.Proof) -> None:
    p.declare(vectors="a b v", matrices="W")
    p.let("y", "attn(W, v, [a + b, b])")
    p.let("alpha", "softmax([(a + b) @ W @ b, b @ W @ b])[0]")

    average = p.have("y == alpha*((a + b) @ v) + (1 - alpha)*(b @ v)", "the definition of a head")
    weight = p.have("alpha == sigmoid(a @ W @ b)", "softmax sees only the gap between the scores")
    output = p.have(
        "y == b @ v + sigmoid(a @ W @ b)*(a @ v)", using=[average, weight], name="output"
    )
    p.have(
        "logit((y - b @ v)/(a @ v)) == a @ W @ b",
        "logit undoes sigmoid",
        assume="a @ v != 0",
        using=[output],
        name="inversion",
    )
    p.refute("y == b @ v + sigmoid(b @ W @ a)*(a @ v)", "the query b stands on the right of W")
    p.refute("logit((y - b @ v)/(a @ v)) == a @ W @ b", "this is why a . v must not be 0")


if __name__ == "__main__":
    symattn.run_script(__file__)
