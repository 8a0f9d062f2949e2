"""Entropy, divergences and concentration."""

import symattn


@symattn.script("information", "Entropy and divergences", origin="extension")
def lemmas(p: symattn.Proof) -> None:
    p.declare(vectors="p[n] q[n] a[n] b[n] x[n]")
    first = ["p >= 0", "sum(p) == 1"]
    both = [*first, "q > 0", "sum(q) == 1"]

    jensen = p.have("p @ log(x) <= log(p @ x)", assume=["p > 0", "sum(p) == 1", "x > 0"])
    p.have("0 <= kl(p, q)", "Gibbs' inequality", assume=both, name="gibbs")
    p.have(
        "sum(a)*log(sum(a)/sum(b)) <= sum(a*log(a/b))",
        "the log sum inequality",
        assume=["a > 0", "b > 0"],
        multiplier="b*sum(a)/sum(b) - a",
        name="log-sum",
    )
    p.have("0 <= entropy(p)", "no weight is above 1", assume=first, name="entropy-nonnegative")
    p.have(
        "entropy(p) <= log(n)",
        "the uniform law has most entropy",
        assume=first,
        name="entropy-below-log",
    )
    p.have(
        "p @ x + entropy(p) <= logsumexp(x)",
        "the Gibbs variational principle",
        assume=first,
        name="gibbs-variational",
    )
    p.have(
        "-log(max(p)) <= entropy(p)",
        "min-entropy is the least",
        assume=first,
        name="min-entropy",
    )
    p.have(
        "-log(p @ p) <= entropy(p)",
        "Jensen's inequality for the collision entropy",
        assume=["p > 0", "sum(p) == 1"],
        using=[jensen.at(x="p")],
        name="collision-entropy",
    )
    p.have(
        "kl(p, q) <= sum((p - q)**2/q)",
        "the chi-squared bound",
        assume=both,
        name="kl-below-chi-squared",
    )
    p.have(
        "norm(sqrt(p) - sqrt(q))**2 <= kl(p, q)",
        "the Hellinger bound",
        assume=both,
        name="hellinger",
    )

    tangent = p.have("u*log(v) + u - v <= u*log(u)", assume=["u > 0", "v > 0"])
    shares = ["s >= 0", "r >= 0", "s + r == 1"]
    mixed = p.have(
        "(s*u + r*v)*log(s*u + r*v) <= s*u*log(u) + r*v*log(v)",
        assume=[*shares, "u > 0", "v > 0"],
        using=[tangent.at(v="s*u + r*v"), tangent.at(u="v", v="s*u + r*v")],
    )
    entrywise = p.have(
        "(s*a + r*b)*log(s*a + r*b) <= s*a*log(a) + r*b*log(b)",
        assume=[*shares, "a > 0", "b > 0"],
        using=[mixed],
    )
    p.have(
        "s*entropy(a) + r*entropy(b) <= entropy(s*a + r*b)",
        "the concavity of entropy",
        assume=[*shares, "a > 0", "b > 0"],
        using=[entrywise],
        name="entropy-concave",
    )
    curved = p.have("3*(u - v)**2/(2*u + 4*v) <= u*log(u/v) - u + v", assume=["u > 0", "v > 0"])
    quotients = p.have("sum(3*(p - q)**2/(2*p + 4*q)) <= kl(p, q)", assume=both, using=[curved])
    titu = p.have("sum(a)**2/2 <= sum(a**2/b)", assume=["b > 0", "sum(b) == 2"])
    pinsker = p.have(
        "norm(p - q, 1)**2/2 <= kl(p, q)",
        "Pinsker's inequality",
        assume=both,
        using=[quotients, titu.at(a="abs(p - q)", b="(2*p + 4*q)/3")],
        name="pinsker",
    )

    p.have(
        "norm(p - q, 1) <= sqrt(2*kl(p, q))",
        "Pinsker's inequality",
        assume=both,
        using=[pinsker],
        name="pinsker-root",
    )
    even = p.have("kl(p, ones(n)/n) == log(n) - entropy(p)", assume=first)
    p.have(
        "norm(p - 1/n, 1)**2/2 <= log(n) - entropy(p)",
        "Pinsker's inequality, for equal weights",
        assume=first,
        using=[even, pinsker.at(q="ones(n)/n")],
        name="pinsker-uniform",
    )
    p.have(
        "p @ x <= kl(p, q) + log(q @ exp(x))",
        "the Donsker-Varadhan bound",
        assume=both,
        multiplier="q*exp(x)/(q @ exp(x)) - p",
        name="donsker-varadhan",
    )

    # The log of the moment generating function has a variance as its second derivative.
    p.let("Z", "p @ exp(t*x)")
    p.let("tilted", "p*exp(t*x)/Z")
    p.let("R", "(max(x) - min(x))**2")
    positive = ["p > 0", "sum(p) == 1"]
    variance = p.have("q @ x**2 - (q @ x)**2 <= R/4", assume=["q > 0", "sum(q) == 1"])
    curvature = p.have(
        "tilted @ x**2 - (tilted @ x)**2 <= R/4", assume=positive, using=[variance.at(q="tilted")]
    )
    drift = p.have(
        "c*(tilted @ x - p @ x) <= c*t*R/4",
        assume=[*positive, "c*t >= 0"],
        using=[curvature.at(t="s*t")],
        segment={"t": "0"},
    )
    p.have(
        "log(Z) <= t*(p @ x) + t**2*R/8",
        "Hoeffding's lemma",
        assume=positive,
        using=[drift.at(t="s*t", c="t")],
        segment={"t": "0"},
        name="hoeffding",
    )
