"""As many queries as a head of rank r has free parameters.

L holds r random rows and R holds r random columns, each padded with zeros.
"""

import symattn


def recovers_in_the_stated_count() -> bool:
    target = symattn.random_target(6, rank=2)
    result = symattn.learn(symattn.oracle(target), method="low-rank", rank=2)
    return result.model == target and result.queries == 6 + 2 * (2 * 6 - 2)


@symattn.script("optimal-low-rank", "d + r(2d - r) queries give a W of rank r", origin="extension")
def low_rank(p: symattn.Proof) -> None:
    p.declare(vectors="a b", matrices="W L R E F G")
    p.let("C", "L @ W @ R")
    p.cite("length-two", "inversion")
    spanning = ["E @ L @ W == W", "W @ R @ F == W"]
    formula = "a @ (W @ R) @ G @ (L @ W) @ b"

    p.have(
        "d + r*d + (d - r)*r == d + r*(2*d - r)",
        "v takes d queries, L W takes r d, and the rest of W R takes (d - r) r",
    )
    p.have(
        f"{formula} == a @ E @ C @ G @ C @ F @ b == a @ W @ b",
        "if L W spans the rows of W, W R spans its columns, and G inverts the core C on its range, "
        "then W = (W R) G (L W)",
        assume=[*spanning, "C @ G @ C == C"],
    )
    p.cited(
        "for a W of rank at most r, random L and R span its rows and columns with high probability",
        "the Schwartz-Zippel lemma",
    )
    p.instance("the learner returns W in 26 queries for d = 6, r = 2", recovers_in_the_stated_count)
    p.refute(
        f"{formula} == a @ W @ b",
        "a rank above r leaves part of W unseen",
        assume="C @ G @ C == C",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
