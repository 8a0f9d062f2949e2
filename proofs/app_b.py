"""Appendix B. The paper announces the result; this statement and this method are ours.

Bisection on labels brackets each entry of v, and then one threshold for each pair of basis tokens.
The steps show that it narrows the brackets, that narrow brackets give W, and the count of labels.
"""

import symattn
from symattn.prover.scripts.steps import Step

BRACKET = ["0 < delta <= 1/50", "1 <= j", "j + delta <= 4"]
BOUNDED = ["B >= 1", "norm(W) <= B"]
NARROW = "25*(912*B**2*delta) <= eps/d"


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
    whole(p, one_product(p, one_score(p), product, scaled))
    count(p)
    p.refute(
        "j*sigmoid(j*t) < k*sigmoid(k*t)",
        "this is why our probes are scaled by the norm bound",
        assume=threshold,
    )
    p.refute("attn(W, c*v, X) > 0", "the scale of v must be positive", assume="attn(W, v, X) > 0")


def halving(output: str) -> list[str]:
    """Each label, of the output at the middle, keeps one half of the bracket."""
    return [
        f"all({end}[s + 1] == ({new}) for s in range(n - 1))"
        for end, new in (
            ("low", f"low[s] if {output} > 0 else middle(s)"),
            ("high", f"middle(s) if {output} > 0 else high[s]"),
        )
    ]


def bisection(p: symattn.Proof) -> None:
    p.declare(vectors="low[n] high[n] out[n]", indices="s s' < n")
    p.let("middle(s)", "(low[s] + high[s])/2")
    p.let("excess(k)", "rho*k*sigmoid(k*t) - 1")
    anyhow = [*halving("out[s]"), "low[0] <= high[0]"]

    p.have(
        "high[s] - low[s] == (high[0] - low[0])/2**s",
        "whatever the outputs are, s labels halve a bracket s times",
        assume=halving("out[s]"),
        induction="s",
    )
    ordered = p.have("low[s'] <= high[s']", assume=anyhow, induction="s'")
    p.have(
        "low[0] <= low[s] and high[s] <= high[0]",
        "and it stays inside the first one",
        assume=anyhow,
        using=[ordered],
        induction="s",
    )
    p.have(
        "low[s] <= x <= high[s]",
        "the bracket of an entry x of v keeps holding it",
        assume=[*halving("middle(s) - x"), "low[0] <= x <= high[0]"],
        induction="s",
    )
    p.have(
        "excess(1) <= 0 < excess(4)",
        "the bracket of a threshold starts with the labels 0 and 1",
        assume=["abs(rho - 1) <= 1/50", "abs(t) <= 1/4"],
    )
    p.have(
        "excess(low[s]) <= 0 < excess(high[s])",
        "and keeps them",
        assume=[*halving("excess(middle(s))"), "excess(low[0]) <= 0 < excess(high[0])"],
        induction="s",
    )


def one_score(p: symattn.Proof) -> Step:
    """The score t, from the labels at j and j + delta. g is the size of b . v."""
    p.let("crossing(k)", "logit(1/k)/k")
    small, near, short = BRACKET[0], "abs(rho - 1) <= delta", "abs(t) <= 1/4"

    below = p.have("q <= 1/(rho*k)", assume=["rho > 0", "k > 0", "g > 0", "(rho*k*q - 1)*g <= 0"])
    above = p.have("q > 1/(rho*k)", assume=["rho > 0", "k > 0", "g > 0", "(rho*k*q - 1)*g > 0"])
    moved = p.have("abs(1/(rho*k) - 1/k) <= 11/10*delta", assume=[small, near, "k >= 1"])
    apart = p.have("abs(1/j - 1/(j + delta)) <= delta", assume=BRACKET[:2])
    slope = p.have("abs(sigmoid(x) - sigmoid(z)) <= abs(x - z)/4")
    close = p.have(
        "abs(sigmoid(j*t) - sigmoid((j + delta)*t)) <= delta/16",
        assume=[small, short],
        using=[slope.at(x="j*t", z="(j + delta)*t")],
    )
    squeezed = p.have(
        "abs(q - x) <= 3*delta",
        assume=[
            "q <= x'",
            "r > z'",
            "abs(q - r) <= delta/16",
            "abs(x' - x) <= 11/10*delta",
            "abs(z' - z) <= 11/10*delta",
            "abs(x - z) <= delta",
        ],
    )
    steep = p.have(
        "abs(logit(r) - logit(q)) <= 25/4*abs(r - q)", assume=["1/5 <= q <= 4/5", "1/5 <= r <= 4/5"]
    )
    window = p.have("0.26 <= sigmoid(x) <= 0.74", assume="abs(x) <= 1")
    back = p.have(
        "abs(logit(r) - x) <= 19*delta",
        assume=[small, "abs(x) <= 1", "abs(sigmoid(x) - r) <= 3*delta"],
        using=[window, steep.at(q="sigmoid(x)")],
    )
    divided = p.have("abs(x/k - t) <= r", assume=["k >= 1", "abs(x - k*t) <= r"])
    left, right = "sigmoid(j*t)", "sigmoid((j + delta)*t)"
    places = {"x'": "1/(rho*j)", "z'": "1/(rho*(j + delta))"}
    return p.have(
        "abs(crossing(j) - t) <= 19*delta",
        "a bracket of width delta gives the score, though rho is only within delta of 1",
        assume=[*BRACKET, near, short, "g > 0", "excess(j)*g <= 0", "excess(j + delta)*g > 0"],
        using=[
            close,
            apart,
            below.at(q=left, k="j"),
            above.at(q=right, k="j + delta"),
            moved.at(k="j"),
            moved.at(k="j + delta"),
            squeezed.at(q=left, r=right, x="1/j", z="1/(j + delta)", **places),
            back.at(r="1/j", x="j*t"),
            divided.at(x="logit(1/j)", k="j", r="19*delta"),
        ],
    )


def estimates(x: str, exact: str) -> list[str]:
    return [f"1/2 <= {x} <= 3/2", f"1/2 <= {exact} <= 3/2", f"abs({x} - {exact}) <= delta/12"]


def one_product(p: symattn.Proof, score: Step, product: Step, scaled: Step) -> Step:
    """u . W w, where the learner has only the estimates x of u . v and z of w . v."""
    p.let("output(u, w, x, z, k)", "attn(W, v, [k*(z/x)*u/(4*B) - w/(4*B), -w/(4*B)])")
    p.let("reading(x, z, k)", "-16*B**2*(x/z)*crossing(k)")

    gap = p.have("abs(z*q - x*r) <= delta/4", assume=[*estimates("x", "q"), *estimates("z", "r")])
    ratio = p.have(
        "abs(z*q/(x*r) - 1) <= delta",
        "the error of v moves rho by at most delta",
        assume=["x >= 1/2", "r >= 1/2", "abs(z*q - x*r) <= delta/4"],
    )
    scale = p.have("0 <= z/x <= 3 and 0 <= x/z <= 3", assume=["1/2 <= x <= 3/2", "1/2 <= z <= 3/2"])
    stretched = p.have(
        "abs(-16*B**2*c*(q - t)) <= 912*B**2*delta",
        assume=["0 <= c <= 3", "abs(q - t) <= 19*delta"],
    )
    t, products = "(z/x)*(-(u @ W @ w))/(16*B**2)", {"q": "u @ v", "r": "w @ v"}
    return p.have(
        "abs(reading(x, z, j) - u @ W @ w) <= 912*B**2*delta",
        "so two labels give u . W w",
        assume=[
            *BOUNDED,
            *BRACKET,
            "norm(u)**2 <= 5/4",
            "norm(w)**2 <= 5/4",
            *estimates("x", "u @ v"),
            *estimates("z", "w @ v"),
            "output(u, w, x, z, j) <= 0 < output(u, w, x, z, j + delta)",
        ],
        using=[
            scale,
            gap.at(**products),
            ratio.at(**products),
            product,
            scaled.at(c="z/x", x="-(u @ W @ w)"),
            score.at(rho="z*(u @ v)/(x*(w @ v))", t=t, g="(w @ v)/(4*B)"),
            stretched.at(c="x/z", q="crossing(j)", t=t),
        ],
    )


def whole(p: symattn.Proof, product: Step) -> None:
    """v_hat and J hold the lower ends of the last brackets, and m is a largest entry of v."""
    p.declare(vectors="v_hat", matrices="J", indices="i l m < len(v)")
    p.let("d", "len(v)")
    p.let("e(i)", "basis(d, i)")
    p.let("half(i)", "0 if i == m else 1/2")
    p.let("token(i)", "v[m]*e(m) + half(i)*e(i)")
    p.let("level(i)", "1 + half(i)*v_hat[i]")
    p.let("rest(i)", "v[m] - 2 if i == m else -2")
    p.let("label(i, l, k)", "output(token(i), token(l), level(i), level(l), k)")
    p.let("S(i, l)", "reading(level(i), level(l), J[i, l])")
    p.let("mixed(x, z, s_0, s_1, s_2, s_3)", "4*s_0 + 2*z*s_1 + 2*x*s_2 + x*z*s_3")
    p.let("entry(i, l)", "mixed(rest(i), rest(l), S(i, l), S(i, m), S(m, l), S(m, m))")
    p.let("W_hat", "[[entry(i, l) for l in range(d)] for i in range(d)]")
    frobenius = p.cite("thm-6.1", "frobenius")
    unit = "v[m]**2 == 1"
    values = [BRACKET[0], unit, "abs(v) <= 1", "abs(v_hat) <= 1", "abs(v_hat - v) <= delta/6"]
    labels = (
        "1 <= J[i, l] and J[i, l] + delta <= 4 "
        "and label(i, l, J[i, l]) <= 0 < label(i, l, J[i, l] + delta)"
    )
    setting = [*BOUNDED, *values, f"all({labels} for i in range(d) for l in range(d))"]

    p.have(
        "attn(W, v, [sign(v[i])*e(i) - sign(v[m])*e(m)]) == abs(v[i]) - abs(v[m])",
        "2d labels give the signs of v, and d more a largest entry",
    )
    basis = p.have(
        " and ".join(["norm(token(i))**2 <= 5/4", *estimates("level(i)", "token(i) @ v")]),
        "the tokens are short, and the learner knows their products with v",
        assume=values,
    )
    error = "912*B**2*delta"
    products = p.have(
        f"abs(S(i, l) - token(i) @ W @ token(l)) <= {error}",
        assume=setting,
        using=[
            basis,
            basis.at(i="l"),
            product.at(u="token(i)", w="token(l)", x="level(i)", z="level(l)", j="J[i, l]"),
        ],
    )
    pairs = [("i", "l"), ("i", "m"), ("m", "l"), ("m", "m")]
    exact = [f"token({i}) @ W @ token({k})" for i, k in pairs]
    combination = f"mixed(rest(i), rest(l), {', '.join(exact)})"
    axes = p.have("e(i) == 2*token(i) + rest(i)*token(m)", "they are a basis", assume=unit)
    bilinear = p.have(
        "a @ W @ b == mixed(x, z, u @ W @ w, u @ W @ P, P @ W @ w, P @ W @ P)",
        assume=["a == 2*u + x*P", "b == 2*w + z*P"],
    )
    expanded = p.have(
        f"W[i, l] == {combination}",
        assume=unit,
        using=[
            axes,
            axes.at(i="l"),
            bilinear.at(
                a="e(i)",
                b="e(l)",
                u="token(i)",
                w="token(l)",
                P="token(m)",
                x="rest(i)",
                z="rest(l)",
            ),
        ],
    )
    weights = p.have("abs(rest(i)) <= 3", assume="abs(v[m]) <= 1")
    times = p.have("abs(x*q) <= 3*r", assume=["abs(x) <= 3", "abs(q) <= r"])
    linear = p.have(
        "abs(4*s_0 + 2*s_1 + 2*s_2 + s_3) <= 25*r",
        assume=["abs(s_0) <= r", "abs(s_1) <= 3*r", "abs(s_2) <= 3*r", "abs(s_3) <= 3*(3*r)"],
    )
    added = p.have(
        "abs(mixed(x, z, s_0, s_1, s_2, s_3)) <= 25*r",
        assume=["abs(x) <= 3", "abs(z) <= 3", *(f"abs(s_{n}) <= r" for n in range(4))],
        using=[
            times.at(x="z", q="s_1"),
            times.at(q="s_2"),
            times.at(x="z", q="s_3"),
            times.at(q="z*s_3", r="3*r"),
            linear.at(s_1="z*s_1", s_2="x*s_2", s_3="x*(z*s_3)"),
        ],
    )
    moved = p.have("abs(x - z) <= r", assume=["z == q", "abs(x - q) <= r"])
    misses = {f"s_{n}": f"S({i}, {k}) - {exact[n]}" for n, (i, k) in enumerate(pairs)}
    each = p.have(
        f"abs(entry(i, l) - W[i, l]) <= 25*({error})",
        "four products give an entry of W",
        assume=setting,
        using=[
            weights,
            weights.at(i="l"),
            expanded,
            *(products.at(i=i, l=k) for i, k in pairs),
            added.at(x="rest(i)", z="rest(l)", r=error, **misses),
            moved.at(x="entry(i, l)", z="W[i, l]", q=combination, r=f"25*({error})"),
        ],
    )
    p.have(
        "norm(W_hat - W) <= eps",
        "so narrow brackets give all of W",
        assume=[*setting, NARROW],
        using=[each, frobenius.at(A="W_hat - W", E=f"25*({error})")],
        name="matrix",
    )


def count(p: symattn.Proof) -> None:
    p.let("L", "log2(B*d/eps)")
    wanted, enough = ["B >= 1", "0 < eps <= 1"], "2**T >= 68400*B**2*d/eps"

    width = p.have(
        "25*(912*B**2*(3/r)) <= eps/q and 0 < 3/r <= 1/50",
        assume=[*wanted, "q >= 1", "r >= 68400*B**2*q/eps"],
    )
    p.have(
        f"{NARROW} and {BRACKET[0]}".replace("delta", "(3/2**T)"),
        "T labels for each threshold make them so, with delta = 3/2^T",
        assume=[*wanted, enough],
        using=[p.have("d >= 1"), width.at(q="d", r="2**T")],
    )
    p.have("2/2**(T + 2) == (3/2**T)/6", "and T + 2 labels give each entry of v within delta/6")
    p.have(enough, assume=[*wanted, "T >= 17 + 2*L"])
    p.have(
        "3*d + d*(T + 2) + d**2*T <= d**2*(41 + 4*L)",
        "which with T = ceil(17 + 2 L) is O(d^2 log(B d/eps)) in all",
        assume=[*wanted, "0 <= T <= 18 + 2*L"],
        name="count",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
