"""One query more than the heads have parameters. How small eps must be is not proved."""

import symattn


def recovers_in_the_stated_count() -> bool:
    target = symattn.random_target(3, heads=2)
    result = symattn.learn(symattn.oracle(target), method="multi-head", heads=2)
    return result.status == "exact" and result.matches_target is True and result.queries == 25


@symattn.script("optimal-multi-head", "H(d^2 + d) + 1 queries give H heads", origin="extension")
def multi_head(p: symattn.Proof) -> None:
    p.declare(vectors="a b e_i e_j v", matrices="W")
    p.let("a_i", "a + eps*e_i")
    p.let("b_j", "b + eps*e_j")
    p.cite("canonical-heads", "pole")

    p.have(
        "1 + 2*H*d + H*d*(d - 1) == H*(d**2 + d) + 1",
        "one query for b, 2H for each a_i with b, and H for each other pair",
    )
    p.have(
        "c*k/(k + z) == c - c*z/(k + z)",
        "a head's pole is at -z, and its residue gives c = a_i . v",
        assume=["k >= 1", "z > 0"],
    )
    p.have(
        "abs(a_i @ W @ b - a @ W @ b) <= eps*B",
        "a small eps moves each pole only a little, so the heads can be matched",
        assume=["eps > 0", "norm(W) <= B", "norm(e_i) <= 1", "norm(b) <= 1"],
    )
    p.have("(a_i @ v - a @ v)/eps == e_i @ v", "the residues give v", assume="eps > 0")
    p.have(
        "(a_i @ W @ b_j - a_i @ W @ b - a @ W @ b_j + a @ W @ b)/eps**2 == e_i @ W @ e_j",
        "and the logarithms of the poles give W",
        assume="eps > 0",
    )
    p.instance(
        "interpolation, matching and Newton's method give the heads in 25 queries for d = 3, H = 2",
        recovers_in_the_stated_count,
    )
    p.refute(
        "abs(a_i @ W @ b - a @ W @ b) <= eps",
        "eps must shrink as W grows",
        assume=["eps > 0", "norm(e_i) <= 1", "norm(b) <= 1"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
