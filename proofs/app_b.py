"""Appendix B. The paper announces the result; this statement and this method are ours."""

from fractions import Fraction

import symattn


def recovers_from_labels() -> bool:
    oracle = symattn.oracle(symattn.random_target(3), "label")
    result = symattn.learn(oracle, method="membership", epsilon="1/1000")
    bound = result.error_bound
    return bound is not None and bound <= Fraction(1, 1000) and result.matches_target is True


@symattn.script("app-b", "Labels alone give W to any accuracy", origin="reconstructed")
def membership(p: symattn.Proof) -> None:
    p.declare(vectors="a b e_i u v w P", matrices="W", sequences="X")
    p.let("y", "attn(W, v, [k*a + b, b])")
    threshold = ["1 <= j < k <= 4"]

    p.have("attn(W, c*v, X) == c*attn(W, v, X)", "labels hide the size of v, so take max |v_i| = 1")
    p.have(
        "attn(W, v, [x*P - e_i]) == x - e_i @ v",
        "with P along a largest entry of v, bisecting on x finds v_i",
        assume="P @ v == 1",
    )
    p.have(
        "1/2 <= (P + e_i/2) @ v <= 3/2 and norm(P + e_i/2)**2 == 5/4",
        "so the basis of P and the P + e_i/2 has products with v near 1",
        assume=["P @ v == 1", "abs(e_i @ v) <= 1", "P @ P == 1", "e_i @ e_i == 1", "P @ e_i == 0"],
    )
    product = p.have(
        "abs(u @ W @ w) <= 5/4*B",
        assume=["norm(W) <= B", "norm(u)**2 <= 5/4", "norm(w)**2 <= 5/4"],
    )
    scaled = p.have(
        "abs(c*x/(16*B**2)) <= 1/4", assume=["B >= 1", "0 <= c <= 3", "abs(x) <= 5/4*B"]
    )
    p.have(
        "abs((c*u/(4*B)) @ W @ (-w/(4*B))) <= 1/4",
        "for b = -w/(4B), and a = c u/(4B) with a . v = -b . v, the score t = a . W b is small",
        assume=["B >= 1", "0 <= c <= 3", "norm(W) <= B", "norm(u)**2 <= 5/4", "norm(w)**2 <= 5/4"],
        using=[product, scaled.at(x="u @ W @ w")],
    )
    p.have(
        "y == (k*sigmoid(k*(a @ W @ b)) - 1)*(a @ v)",
        "so the label of [k a + b; b] is 1 exactly when k sigmoid(k t) > 1",
        assume="a @ v == -b @ v",
    )
    p.have(
        "j*sigmoid(j*t) < k*sigmoid(k*t)", "that grows with k", assume=[*threshold, "abs(t) <= 1/4"]
    )
    p.have(
        "sigmoid(t) < 1 < 4*sigmoid(4*t)", "and passes 1 for k in (1, 4)", assume="abs(t) <= 1/4"
    )
    p.have(
        "t == logit(1/k)/k",
        "at a threshold k that gives t",
        assume=["k > 1", "k*sigmoid(k*t) == 1"],
    )
    p.have(
        "-log(rho*k - 1)/k < t <= -log(rho*j - 1)/j",
        "an error in v makes rho = -a . v/b . v differ from 1, and two labels still bracket t",
        assume=[*threshold, "rho*j > 1", "rho*j*sigmoid(j*t) <= 1 < rho*k*sigmoid(k*t)"],
    )
    p.instance(
        "bisection gives W within 1/1000 for d = 3; the count O(d^2 log(Bd/eps)) is not checked",
        recovers_from_labels,
    )
    p.refute(
        "j*sigmoid(j*t) < k*sigmoid(k*t)",
        "this is why our probes are scaled by the norm bound",
        assume=threshold,
    )
    p.refute("attn(W, c*v, X) > 0", "the scale of v must be positive", assume="attn(W, v, X) > 0")


if __name__ == "__main__":
    symattn.run_script(__file__)
