"""Appendix B. The paper announces the result; this statement and this method are ours."""

import symattn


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
    bisection(p)
    whole(p, product)
    p.refute(
        "j*sigmoid(j*t) < k*sigmoid(k*t)",
        "this is why our probes are scaled by the norm bound",
        assume=threshold,
    )
    p.refute("attn(W, c*v, X) > 0", "the scale of v must be positive", assume="attn(W, v, X) > 0")


def bisection(p: symattn.Proof) -> None:
    """Each of the n - 1 labels keeps one half of the bracket from low to high."""
    p.declare(vectors="low[n] high[n] out[n]", indices="s < n")
    p.let("middle(s)", "(low[s] + high[s])/2")
    p.let("at(k)", "attn(W, v, [k*a + b, b])")
    halves = [
        "all(low[s + 1] == (low[s] if out[s] > 0 else middle(s)) for s in range(n - 1))",
        "all(high[s + 1] == (middle(s) if out[s] > 0 else high[s]) for s in range(n - 1))",
    ]
    p.have("high[s] - low[s] == (high[0] - low[0])/2**s", assume=halves, induction="s")
    p.have(
        "low[0] <= low[s] and high[s] <= high[0]",
        assume=[*halves, "low[0] <= high[0]"],
        induction="s",
    )


def whole(p: symattn.Proof, product) -> None:
    p.let("crossing(k)", "logit(1/k)/k")
    bracket = ["0 < delta <= 1/50", "1 <= k - delta", "k <= 4"]
    near = ["abs(rho - 1) <= delta", "abs(t) <= 1/4"]
    labels = ["rho*(k - delta)*sigmoid((k - delta)*t) <= 1", "rho*k*sigmoid(k*t) > 1"]
    p.have("rho*sigmoid(t) < 1 < rho*4*sigmoid(4*t)", assume=["abs(rho - 1) <= 1/50", near[1]])
    slope = p.have("abs(sigmoid(x) - sigmoid(z)) <= abs(x - z)/4")
    weight = p.have(
        "abs(q - 1/k) <= 3*delta",
        assume=[
            *bracket,
            near[0],
            "rho*(k - delta)*r <= 1",
            "rho*k*q > 1",
            "abs(q - r) <= delta/16",
        ],
    )
    steep = p.have(
        "abs(logit(r) - logit(q)) <= 25/4*abs(r - q)", assume=["1/5 <= q <= 4/5", "1/5 <= r <= 4/5"]
    )
    window = p.have("0.26 <= sigmoid(x) <= 0.74", assume="abs(x) <= 1")
    back = p.have(
        "abs(logit(r) - x) <= 19*delta",
        assume=[bracket[0], "abs(x) <= 1", "abs(sigmoid(x) - r) <= 3*delta"],
        using=[window, steep.at(q="sigmoid(x)")],
    )
    close = p.have(
        "abs(sigmoid(k*t) - sigmoid((k - delta)*t)) <= delta/16",
        assume=[bracket[0], near[1]],
        using=[slope.at(x="k*t", z="(k - delta)*t")],
    )
    divided = p.have("abs(x/k - t) <= r", assume=["k >= 1", "abs(x - k*t) <= r"])
    score = p.have(
        "abs(crossing(k) - t) <= 19*delta",
        assume=[*bracket, *near, *labels],
        using=[
            close,
            weight.at(q="sigmoid(k*t)", r="sigmoid((k - delta)*t)"),
            back.at(r="1/k", x="k*t"),
            divided.at(x="logit(1/k)", r="19*delta"),
        ],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
