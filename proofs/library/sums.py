"""Sums, products and means."""

import symattn


@symattn.script("sums", "Sums, products and means", origin="extension")
def lemmas(p: symattn.Proof) -> None:
    p.declare(vectors="x[n] y[n] w[n] p[n]", indices="i < n")
    weights = ["p >= 0", "sum(p) == 1"]

    p.have("abs(sum(x)) <= norm(x, 1)", "the triangle inequality", name="triangle-for-sums")
    squares = p.have("(x @ y)**2 <= (x @ x)*(y @ y)", "by two generic entries")
    p.have(
        "abs(x @ y) <= norm(x)*norm(y)", "Cauchy-Schwarz", using=[squares], name="cauchy-schwarz"
    )
    p.have("sum(x)**2 <= n*norm(x)**2", "Cauchy-Schwarz against ones", name="square-of-sum")
    hoelder = p.have("abs(x @ y) <= norm(x, 1)*norm(y, inf)", "Hölder's inequality", name="hoelder")
    p.have(
        "(w @ (x*y))**2 <= (w @ x**2)*(w @ y**2)",
        "Cauchy-Schwarz with weights",
        assume="w >= 0",
        name="weighted-cauchy-schwarz",
    )
    p.have("sum(x)**2/sum(y) <= sum(x**2/y)", "Titu's lemma", assume="y > 0", name="titu")
    p.have("(p @ x)**2 <= p @ x**2", "the power mean inequality", assume=weights, name="power-mean")
    p.have(
        "exp(p @ x) <= p @ exp(x)", "Jensen's inequality for exp", assume=weights, name="jensen-exp"
    )
    p.have(
        "p @ log(x) <= log(p @ x)",
        "Jensen's inequality for log",
        assume=["p > 0", "sum(p) == 1", "x > 0"],
        name="jensen-log",
    )
    p.have(
        "log(prod(x)) == sum(log(x))", "the log of a product", assume="x > 0", name="log-of-product"
    )
    p.have("prod(x) <= mean(x)**n", "the inequality of means", assume="x > 0", name="am-gm")
    p.have(
        "1 - sum(x) <= prod(1 - x)",
        "the Weierstrass product inequality",
        assume="0 <= x <= 1",
        name="weierstrass-product",
    )
    p.have(
        "prod(1 + x) <= exp(sum(x))",
        "1 + x <= exp(x), multiplied",
        assume="x >= -1",
        name="product-below-exp",
    )

    partial = p.have(
        "all(abs(prod(x[j] for j in range(k))) <= 1 for k in range(n + 1))", assume="abs(x) <= 1"
    )
    entry = p.have("prod(x) <= x[i]", assume="0 <= x <= 1", using=[partial])
    p.have(
        "prod(x) <= min(x)",
        "factors of at most 1",
        assume="0 <= x <= 1",
        name="product-below-min",
        using=[entry],
    )
    small = ["abs(x) <= 1", "abs(y) <= 1"]
    p.have(
        "abs(prod(x) - prod(y)) <= norm(x - y, 1)",
        "changing one factor at a time",
        assume=small,
        using=[partial.at(x="y")],
        name="product-lipschitz",
    )
    errors = p.have("abs(prod(1 + x) - 1) <= (1 + u)**n - 1", assume="abs(x) <= u")
    growth = p.have("(1 + u)**n*(1 - n*u) <= 1", assume="u >= 0")
    p.have(
        "abs(prod(1 + x) - 1) <= n*u/(1 - n*u)",
        "the growth of rounding errors",
        assume=["abs(x) <= u", "n*u < 1"],
        using=[errors, growth],
        name="rounding-product",
    )
    logs = p.have("p @ log(x) <= log(p @ x)", assume=[*weights, "x > 0"])
    power = p.have("log(prod(x**p)) == p @ log(x)", assume="x > 0")
    p.have(
        "prod(x**p) <= p @ x",
        "the weighted inequality of means",
        assume=[*weights, "x > 0"],
        using=[logs, power],
        name="weighted-am-gm",
    )

    inside = p.have("p @ x**2 <= (m + M)*(p @ x) - m*M", assume=[*weights, "m <= x <= M"])
    p.have(
        "p @ x**2 - (p @ x)**2 <= (M - p @ x)*(p @ x - m)",
        "the Bhatia-Davis inequality",
        assume=[*weights, "m <= x <= M"],
        using=[inside],
        name="bhatia-davis",
    )
    range_of_x = inside.at(m="min(x)", M="max(x)")
    spread = p.have(
        "p @ x**2 - (p @ x)**2 <= (max(x) - min(x))**2/4",
        "Popoviciu's inequality",
        assume=weights,
        using=[range_of_x],
        name="popoviciu",
    )
    p.have(
        "p @ (x - p @ x)**2 <= (max(x) - min(x))**2/4",
        "Popoviciu's inequality, centred",
        assume=weights,
        using=[spread],
        name="popoviciu-centred",
    )
    p.have(
        "mean((x - mean(x))**2) <= (max(x) - min(x))**2/4",
        "Popoviciu's inequality, for equal weights",
        using=[spread.at(p="ones(n)/n")],
        name="popoviciu-mean",
    )
    centred = p.have("norm(y - (max(y) + min(y))/2, inf) <= (max(y) - min(y))/2")
    p.have(
        "abs(x @ y) <= norm(x, 1)*(max(y) - min(y))/2",
        "Hölder's inequality, up to a shift",
        assume="sum(x) == 0",
        using=[centred, hoelder.at(y="y - (max(y) + min(y))/2")],
        name="hoelder-range",
    )
    others = p.have(
        "(sum(x) - x[i])**2 <= (n - 1)*(norm(x)**2 - x[i]**2)",
        using=[squares.at(x="x*(1 - basis(n, i))", y="1 - basis(n, i)")],
    )
    p.have(
        "(x[i] - mean(x))**2 <= (n - 1)*mean((x - mean(x))**2)",
        "Samuelson's inequality",
        using=[others.at(x="x - mean(x)")],
        name="samuelson",
    )
    p.have("mean(x) <= max(x)", "comparing the mean with the greatest entry", name="mean-below-max")
    p.have(
        "abs(max(x) - max(y)) <= norm(x - y, inf)",
        "the maximum is 1-Lipschitz",
        name="max-lipschitz",
    )
    p.have("max(x + y) <= max(x) + max(y)", "the maximum is subadditive", name="max-subadditive")
