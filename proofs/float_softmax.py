"""The real-number core of the bound that `symattn audit` holds float code to.

Rounding moves the log of each weight. Seen from key j, key k's has moved by b_k, so the computed
weight is p_j/A, where A is the mean of exp(b_k) under p. A mean is linear, so the steps on one key
carry over to any number of keys. docs/error-bounds.md says which roundings make up each b_k.
"""

import symattn


@symattn.script("float-softmax", "How far rounding can move a softmax", origin="extension")
def float_softmax(p: symattn.Proof) -> None:
    p.have(
        "abs(log(1 + t)) <= u/(1 - u)",
        "one rounding is a small move of a logarithm",
        assume=["abs(t) <= u", "u < 1"],
    )
    p.have(
        "abs(exp(b) - 1) <= exp(delta) - 1",
        "so the means of exp(b_k) and exp(-b_k) are both within G of 1",
        assume="abs(b) <= delta",
    )
    p.have(
        "exp(b)/A + A*exp(-b) >= 2",
        "the mean of this over the keys is A*B >= 1, with B the mean of exp(-b_k)",
        assume="A > 0",
    )
    p.have(
        "abs(w/A - w) <= w*G",
        "a weight w moves by at most w*G, however large G is",
        assume=["w >= 0", "A > 0", "A*B >= 1", "A <= 1 + G", "B <= 1 + G", "G >= 0"],
    )
    p.have(
        "w*q*(exp(c + d) - 1) == w*(exp(c) - 1)*(q + q*(exp(d) - 1)) + w*q*(exp(d) - 1)",
        "a term of w*G splits into each key's own g = w*(exp(delta) - 1), so one pass sums them",
    )
    p.have(
        "abs(m*v*exp(b) - w*v - (m - w)*y) <= h*abs(v - y) + (w + h)*abs(v)*(exp(rho) - 1)",
        "one key's part of the error of attention; the terms (m - w)*y add up to 0",
        assume=["w >= 0", "m >= 0", "abs(m - w) <= h", "abs(b) <= rho"],
    )
    p.have(
        "abs(log(A)) <= log(1 + G)",
        "the log of the total, for log-softmax and logsumexp",
        assume=["A > 0", "A*B >= 1", "A <= 1 + G", "B <= 1 + G", "G >= 0"],
    )
    p.have(
        "abs((d + s)*f - d) <= abs(d)*k + M*F",
        "a norm, whose deviation d is off by s and whose root by the factor f",
        assume=["abs(s) <= M", "abs(f - 1) <= k", "f >= 0", "f <= F"],
    )
    p.refute(
        "abs(exp(b) - 1) <= delta",
        "a first-order bound would accuse sound code",
        assume="abs(b) <= delta",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
