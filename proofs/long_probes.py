"""Long tokens beat any additive error. Each of n, n_a and n_b is the error of one answer."""

import symattn


@symattn.script("long-probes", "Any fixed tolerance allows any accuracy", origin="extension")
def long_probes(p: symattn.Proof) -> None:
    p.declare(vectors="a b v", matrices="W", sequences="X")
    p.let("y", "attn(W, v, [c*a + b/c, b/c])")
    p.let("v_a", "(attn(W, v, [c*a]) + n_a)/c")
    p.let("v_b", "(attn(W, v, [c*b]) + n_b)/c")
    p.let("weight", "(y + n - v_b/c)/(c*v_a)")
    logit_error = p.cite("thm-6.1", "logit-error")
    signal = "abs(c*(a @ v)) > 2*tau"
    noise = ["c >= 1", "abs(n) <= tau", "abs(n_a) <= tau", "abs(n_b) <= tau"]

    p.have("attn(W, v, c*X) == attn(c**2*W, c*v, X)", "stretching the tokens is a change of head")
    p.have(
        "y == b @ v/c + sigmoid(a @ W @ b)*c*(a @ v)",
        "stretching a and shrinking b keeps the score, and multiplies the signal by c",
        assume="c >= 1",
    )
    p.have("abs(v_a - a @ v) <= tau/c", "the error of v falls as 1/c", assume=noise[::2])
    quotient = p.have(
        "abs((n - n_b/c**2 - alpha*n_a)/(s + n_a)) <= 6*tau/abs(s)",
        assume=[*noise, "0 <= alpha <= 1", "abs(s) > 2*tau"],
    )
    weight_error = p.have(
        "abs(weight - sigmoid(a @ W @ b)) <= 6*tau/abs(c*(a @ v))",
        "and so does that of the weight",
        assume=[*noise, signal],
        using=[quotient.at(alpha="sigmoid(a @ W @ b)", s="c*(a @ v)")],
    )
    p.have(
        "abs(logit(clip(weight, sigmoid(-1/2), 1 - sigmoid(-1/2))) - a @ W @ b) "
        "<= 4.26*(6*tau/abs(c*(a @ v)))",
        "and that of a score which the norm bound has scaled to at most 1/2",
        assume=[*noise, signal, "abs(a @ W @ b) <= 1/2"],
        using=[weight_error, logit_error.at(q="weight", s="a @ W @ b", r="6*tau/abs(c*(a @ v))")],
    )
    p.have(
        "6*tau/abs(c*(a @ v)) <= eps",
        "so a large c reaches any accuracy, with a margin on one entry of v alone",
        assume=["tau > 0", "eps > 0", "abs(a @ v) >= mu > 0", "c >= 6*tau/(mu*eps)"],
    )
    p.refute(
        "abs(attn(W, v, [c*a])*(1 + n)/c - a @ v) <= tau/c",
        "long tokens cannot beat a relative error",
        assume=[*noise[:2], "abs(a @ v) <= 1"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
