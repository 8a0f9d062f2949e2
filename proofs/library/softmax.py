"""Softmax and log-sum-exp."""

import symattn


@symattn.script("softmax", "Softmax and log-sum-exp", origin="extension")
def lemmas(p: symattn.Proof) -> None:
    p.declare(vectors="x[n] y[n] v[n] h[n] s[n] w[n]", indices=["i < n", "k < n"])
    p.let("p", "softmax(x)")
    p.let("q", "softmax(y)")
    p.let("J(z)", "diag(softmax(z)) - outer(softmax(z), softmax(z))")
    p.let("cov(w, a, b)", "w @ (a*b) - (w @ a)*(w @ b)")
    weights = ["w > 0", "sum(w) == 1"]

    p.have("p[i] <= 1", "no weight is above 1", name="weight-below-one")
    p.have(
        "p[i] <= exp(x[i] - x[k])",
        "dropping all but one term of the divisor",
        name="weight-below-ratio",
    )
    p.have(
        "1 - sum(exp(x[j] - x[i]) for j in range(n) if j != i) <= p[i]",
        "bounding the other weights",
        name="weight-above-rest",
    )
    p.have("norm(p) <= 1", "no weight is above 1", name="softmax-length")
    p.have("max(x) <= logsumexp(x)", "the log-sum-exp sandwich", name="logsumexp-above-max")
    p.have(
        "logsumexp(x) <= max(x) + log(n)", "the log-sum-exp sandwich", name="logsumexp-below-max"
    )
    p.have("mean(x) + log(n) <= logsumexp(x)", "Jensen's inequality", name="logsumexp-above-mean")
    lipschitz = p.have(
        "abs(logsumexp(x) - logsumexp(y)) <= norm(x - y, inf)",
        "log-sum-exp is 1-Lipschitz",
        name="logsumexp-lipschitz",
    )
    p.have(
        "abs(log(p[i]) - log(q[i])) <= 2*norm(x - y, inf)",
        "the Lipschitz bound of log-softmax",
        using=[lipschitz],
        name="log-softmax-lipschitz",
    )
    shifted = p.have("logsumexp(y) - logsumexp(x) <= -min(x - y)")
    mean = p.have("p @ (x - y) <= max(x - y)")
    p.have(
        "kl(p, q) <= max(x - y) - min(x - y)",
        "the range of the log ratio",
        using=[shifted, mean],
        name="softmax-kl-range",
    )
    p.have(
        "logsumexp(x) - p @ x <= log(n)",
        "the entropy of the weights is at most log n",
        name="softmax-entropy",
    )
    tangent = p.have(
        "logsumexp(x) + p @ (y - x) <= logsumexp(y)",
        "the convexity of log-sum-exp",
        name="logsumexp-tangent",
    )
    p.have(
        "0 <= (p - q) @ (x - y)",
        "the monotonicity of softmax",
        using=[tangent, tangent.at(x="y", y="x")],
        name="softmax-monotone",
    )
    p.have(
        "diff(softmax(x + t*v), t) == J(x + t*v) @ v",
        "the Jacobian of softmax",
        name="softmax-jacobian",
    )

    # Each bound on the Jacobian is one on a covariance under the weights.
    two = p.have("v[i]**2 + v[k]**2 <= norm(v)**2", assume="i != k")
    apart = p.have("(v[i] - v[k])**2 <= 2*norm(v)**2", assume="i != k", using=[two])
    anywhere = p.have("(v[i] - v[k])**2 <= 2*norm(v)**2", using=[apart])
    everywhere = p.have(
        "all((v[a] - v[b])**2 <= 2*norm(v)**2 for a in range(n) for b in range(n))",
        using=[anywhere],
    )
    half = p.have("(max(v) - min(v))**2 <= 2*norm(v)**2", using=[everywhere])
    variance = p.have("cov(w, v, v) <= norm(v)**2/2", assume=weights, using=[half])
    widest = p.have("cov(w, v, v) <= norm(v, inf)**2", assume=weights)
    square = p.have("0 <= cov(w, v, v)", assume=weights)
    schwarz = p.have(
        "cov(w, s, v)**2 <= cov(w, s, s)*cov(w, v, v)",
        assume=weights,
        using=[
            square,
            square.at(v="s"),
            square.at(v="cov(w, s, s)*v - cov(w, s, v)*s"),
            square.at(v="(cov(w, v, v) + 1)*s - cov(w, s, v)*v"),
        ],
    )
    bounded = ["c**2 <= u*z", "0 <= u <= a**2", "0 <= z <= b**2", "a >= 0", "b >= 0"]
    product = p.have("u*z <= a**2*b**2", assume=bounded[1:3])
    root = p.have("c <= r", assume=["c**2 <= r**2", "r >= 0"])
    roots = p.have("c <= a*b", assume=bounded, using=[product, root.at(r="a*b")])
    parts = {"c": "cov(w, s, v)", "u": "cov(w, s, s)", "z": "cov(w, v, v)"}
    signed = [schwarz, square, square.at(v="s")]
    by_max = p.have(
        "cov(w, s, v) <= norm(s, inf)*norm(v, inf)",
        assume=weights,
        using=[
            *signed,
            widest,
            widest.at(v="s"),
            roots.at(**parts, a="norm(s, inf)", b="norm(v, inf)"),
        ],
    )
    by_length = p.have(
        "cov(w, s, v) <= norm(s)*norm(v)/2",
        assume=weights,
        using=[
            *signed,
            variance,
            variance.at(v="s"),
            roots.at(**parts, a="norm(s)/sqrt(2)", b="norm(v)/sqrt(2)"),
        ],
    )
    p.have(
        "v @ (J(x) @ v) <= norm(v)**2/2",
        "the bound on the Jacobian",
        using=[variance.at(w="p")],
        name="jacobian-form",
    )
    p.have(
        "norm(J(x) @ v) <= norm(v)/2",
        "the bound on the Jacobian",
        using=[by_length.at(w="p", s="J(x) @ v")],
        name="jacobian-image",
    )

    on_segment = {"w": "softmax(y + t*(x - y))", "v": "x - y"}
    output = p.have(
        "(p - q) @ s <= norm(s, inf)*norm(x - y, inf)",
        segment={"x": "y"},
        using=[by_max.at(**on_segment)],
    )
    p.have(
        "abs((p - q) @ v) <= norm(x - y, inf)*norm(v, inf)",
        "the Lipschitz bound of attention in its scores",
        using=[output.at(s="v"), output.at(s="v", x="y", y="x")],
        name="attention-lipschitz",
    )
    signs = p.have("norm(sign(v), inf) <= 1 and v @ sign(v) == norm(v, 1)")
    l1 = p.have(
        "norm(p - q, 1) <= norm(x - y, inf)",
        "the Lipschitz bound of softmax",
        using=[output.at(s="sign(p - q)"), signs.at(v="p - q")],
        name="softmax-lipschitz-l1",
    )
    middle = "(max(x - y) + min(x - y))/2"
    radius = p.have("norm(v - (max(v) + min(v))/2, inf) <= (max(v) - min(v))/2")
    p.have(
        "norm(p - q, 1) <= (max(x - y) - min(x - y))/2",
        "the Lipschitz bound of softmax, up to a shift",
        using=[l1.at(y=f"y + {middle}"), radius.at(v="x - y")],
        name="softmax-lipschitz-range",
    )
    dual = p.have(
        "(p - q) @ s <= norm(s)*norm(x - y)/2",
        segment={"x": "y"},
        using=[by_length.at(**on_segment)],
    )
    l2 = p.have(
        "norm(p - q) <= norm(x - y)/2",
        "the Lipschitz bound of softmax",
        using=[dual.at(s="p - q")],
        name="softmax-lipschitz",
    )
    p.have(
        "norm(p - q) <= norm(x - y - mean(x - y))/2",
        "the Lipschitz bound of softmax, up to a shift",
        using=[l2.at(y="y + mean(x - y)")],
        name="softmax-lipschitz-centred",
    )
    column = p.have(
        "cov(w, basis(n, i), v) <= norm(v, inf)/2",
        assume=weights,
        using=[
            schwarz.at(s="basis(n, i)"),
            square,
            square.at(v="basis(n, i)"),
            widest,
            roots.at(
                c="cov(w, basis(n, i), v)",
                u="w[i] - w[i]**2",
                z=parts["z"],
                a="1/2",
                b="norm(v, inf)",
            ),
        ],
    )
    entry = p.have(
        "p[i] - q[i] <= norm(x - y, inf)/2", segment={"x": "y"}, using=[column.at(**on_segment)]
    )
    either_way = p.have(
        "abs(p[i] - q[i]) <= norm(x - y, inf)/2", using=[entry, entry.at(x="y", y="x")]
    )
    p.have(
        "norm(p - q, inf) <= norm(x - y, inf)/2",
        "the Lipschitz bound of softmax",
        using=[either_way],
        name="softmax-lipschitz-max",
    )
    smooth = p.have(
        "logsumexp(x) <= logsumexp(y) + q @ (x - y) + norm(x - y)**2/4",
        "the smoothness of log-sum-exp",
        segment={"x": "y"},
        using=[dual.at(x="y + t*(x - y)", s="x - y")],
        name="logsumexp-smooth",
    )
    hoeffding = p.have("log(w @ exp(v)) <= w @ v + (max(v) - min(v))**2/8", assume=weights)
    width = p.have("(max(v) - min(v))**2 <= 4*norm(v, inf)**2")
    p.have(
        "kl(q, p) <= norm(x - y, inf)**2/2",
        "Hoeffding's lemma for scores",
        using=[hoeffding.at(w="q", v="x - y"), width.at(v="x - y")],
        name="softmax-kl",
    )
    gap = p.have(
        "logsumexp(y) + q @ (x - y) + norm(p - q)**2 <= logsumexp(x)",
        using=[tangent.at(x="y", y="x - 2*(p - q)"), smooth.at(x="x - 2*(p - q)", y="x")],
    )
    p.have(
        "2*norm(p - q)**2 <= (p - q) @ (x - y)",
        "the co-coercivity of softmax",
        using=[gap, gap.at(x="y", y="x")],
        name="softmax-cocoercive",
    )
