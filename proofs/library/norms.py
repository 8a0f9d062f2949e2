"""Norms of vectors, and normalisation."""

import symattn


@symattn.script("norms", "Norms of vectors", origin="extension")
def lemmas(p: symattn.Proof) -> None:
    p.declare(vectors="x[n] y[n] w[m]", matrices="V[m, n]", indices="i < n")

    p.have("norm(x + y) <= norm(x) + norm(y)", "the triangle inequality", name="triangle")
    p.have(
        "norm(x + y, 1) <= norm(x, 1) + norm(y, 1)", "the triangle inequality", name="triangle-l1"
    )
    p.have(
        "norm(x + y, inf) <= norm(x, inf) + norm(y, inf)",
        "the triangle inequality",
        name="triangle-max",
    )
    p.have(
        "abs(norm(x) - norm(y)) <= norm(x - y)",
        "the reverse triangle inequality",
        name="reverse-triangle",
    )
    p.have(
        "norm(x) - norm(y) <= norm(x + y)",
        "the reverse triangle inequality",
        name="triangle-from-below",
    )
    p.have("norm(x, inf) <= norm(x)", "comparing norms", name="max-below-l2")
    p.have("norm(x) <= norm(x, 1)", "comparing norms", name="l2-below-l1")
    p.have("norm(x, 1) <= sqrt(n)*norm(x)", "comparing norms", name="l1-below-root-l2")
    p.have("norm(x) <= sqrt(n)*norm(x, inf)", "comparing norms", name="l2-below-root-max")
    p.have("norm(x)**2 <= norm(x, 1)*norm(x, inf)", "interpolating norms", name="interpolation")
    p.have("norm(x*y) <= norm(x, inf)*norm(y)", "bounding one factor", name="entrywise-product")
    p.have("norm(x - mean(x)) <= norm(x)", "centring is a projection", name="centring")

    p.let("s", "w @ V")
    p.let("bound", "sum(abs(w[j])*norm(V[j]) for j in range(m))")
    dual = p.have("sum(w[j]*(V[j] @ x) for j in range(m)) <= bound*norm(x)")
    minkowski = p.have(
        "norm(s) <= bound",
        "Minkowski's inequality",
        using=[dual.at(x="s")],
        name="minkowski",
    )
    p.have(
        "norm(sum(V[j] for j in range(m))) <= sum(norm(V[j]) for j in range(m))",
        "the triangle inequality",
        using=[minkowski.at(w="ones(m)")],
        name="triangle-for-rows",
    )

    p.have(
        "norm(rmsnorm(x, eps)) <= sqrt(n)",
        "the length after normalising",
        assume="eps > 0",
        name="rmsnorm-length",
    )
    spread = p.have("(x[i] - mean(x))**2 <= (n - 1)*mean((x - mean(x))**2)")
    entry = p.have(
        "abs(layernorm(x, eps)[i]) <= sqrt(n - 1)",
        "Samuelson's inequality",
        assume="eps > 0",
        using=[spread],
        name="layernorm-entry",
    )
    p.have(
        "norm(layernorm(x, eps), inf) <= sqrt(n - 1)",
        "Samuelson's inequality",
        assume="eps > 0",
        using=[entry],
        name="layernorm-max",
    )
    # u and v stand for the two root mean squares, and c for the mean product.
    bent = p.have("(u*v + eps)**2 <= (u**2 + eps)*(v**2 + eps)", assume="eps > 0")
    lengths = ["eps > 0", "a > 0", "b > 0", "eps <= a*b", "c + eps <= a*b"]
    flat = p.have(
        "(a**2 - eps)/a**2 + (b**2 - eps)/b**2 - 2*c/(a*b) <= (a**2 + b**2 - 2*eps - 2*c)/eps",
        assume=lengths,
    )
    plane = p.have(
        "u**2/(u**2 + eps) + v**2/(v**2 + eps) - 2*c/(sqrt(u**2 + eps)*sqrt(v**2 + eps))"
        " <= (u**2 + v**2 - 2*c)/eps",
        assume=["eps > 0", "c <= u*v"],
        using=[bent, flat.at(a="sqrt(u**2 + eps)", b="sqrt(v**2 + eps)")],
    )
    squared = p.have(
        "norm(rmsnorm(x, eps) - rmsnorm(y, eps))**2 <= norm(x - y)**2/eps",
        assume="eps > 0",
        using=[plane.at(u="norm(x)/sqrt(n)", v="norm(y)/sqrt(n)", c="x @ y/n")],
    )
    rms = p.have(
        "norm(rmsnorm(x, eps) - rmsnorm(y, eps)) <= norm(x - y)/sqrt(eps)",
        "the Lipschitz bound of rmsnorm",
        assume="eps > 0",
        using=[squared],
        name="rmsnorm-lipschitz",
    )
    centred = p.have("norm((x - mean(x)) - (y - mean(y))) <= norm(x - y)")
    p.have(
        "norm(layernorm(x, eps) - layernorm(y, eps)) <= norm(x - y)/sqrt(eps)",
        "the Lipschitz bound of layernorm",
        assume="eps > 0",
        using=[rms.at(x="x - mean(x)", y="y - mean(y)"), centred],
        name="layernorm-lipschitz",
    )
