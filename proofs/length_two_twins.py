"""Why a check query needs three tokens."""

import symattn


def pair(sequence: str) -> str:
    return f"attn(W, v, {sequence}) + attn(-W, v, {sequence})"


def single(sequence: str) -> str:
    return f"attn(0*W, 2*v, {sequence})"


@symattn.script("length-two-twins", "Two heads can pass for one up to length 2", origin="extension")
def twins(p: symattn.Proof) -> None:
    p.declare(vectors="a b u v", matrices="W", sequences="X")

    p.have("sigmoid(t) + sigmoid(-t) == 1")
    p.have(
        f"{pair('[a]')} == {single('[a]')}", "{(W, v), (-W, v)} and {(0, 2v)} agree on one token"
    )
    p.have(f"{pair('[a, b]')} == {single('[a, b]')}", "and on any two")
    p.have(
        "attn(W, v, [a, b]) + attn(-W, u, [a, b]) "
        "== attn(W, v - u, [a, b]) + attn(0*W, 2*u, [a, b])",
        "so two tokens see only the sum of all v, and each difference across a pair W, -W",
    )
    p.have(
        f"{pair('[a + b, a + b, b]')} != {single('[a + b, a + b, b]')}",
        "three tokens tell them apart, whenever W and v are not 0",
        assume=["a @ W @ b != 0", "a @ v != 0"],
    )
    p.refute(f"{pair('X')} == {single('X')}", "they are not the same function")


if __name__ == "__main__":
    symattn.run_script(__file__)
