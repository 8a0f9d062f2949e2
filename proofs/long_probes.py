"""Long tokens beat any additive error. Each of n, n_a and n_b is the error of one answer."""

import symattn
from symattn.prover.scripts.steps import Step


@symattn.script("long-probes", "Any fixed tolerance allows any accuracy", origin="extension")
def long_probes(p: symattn.Proof) -> None:
    p.declare(vectors="a b v D", matrices="W N", sequences="X", indices="i j m < len(v)")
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
    score_error = p.have(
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
    whole(p, score_error)
    p.refute(
        "abs(attn(W, v, [c*a])*(1 + n)/c - a @ v) <= tau/c",
        "long tokens cannot beat a relative error",
        assume=[*noise[:2], "abs(a @ v) <= 1"],
    )


def whole(p: symattn.Proof, score_error: Step) -> None:
    """From one score to all of W and v, in d + d^2 queries whose errors are D and N."""
    p.let("d", "len(v)")
    p.let("e(i)", "basis(d, i)")
    p.let("v_hat", "[(attn(W, v, [c*e(i)]) + D[i])/c for i in range(d)]")
    p.let("key(i)", "e(m) + e(i)/2")
    p.let("query(j)", "e(j)/(3*B)")
    p.let("answer(i, j)", "attn(W, v, [c*key(i) + query(j)/c, query(j)/c]) + N[i, j]")
    p.let("share(i, j)", "(answer(i, j) - v_hat[j]/(3*B*c))/(c*(v_hat[m] + v_hat[i]/2))")
    p.let("score(i, j)", "logit(clip(share(i, j), sigmoid(-1/2), 1 - sigmoid(-1/2)))")
    p.let("entry(i, j)", "6*B*score(i, j) - 4*B*score(m, j)")
    p.let("W_hat", "[[entry(i, j) for j in range(d)] for i in range(d)]")
    frobenius = p.cite("thm-6.1", "frobenius")
    setting = [
        "B >= 1",
        "norm(W) <= B",
        "c >= 1",
        "c*mu > 6*tau",
        "tau >= 0",
        "abs(v[m]) >= mu > 0",
    ]
    largest = "abs(v[i]) <= abs(v[m])"
    errors = ["abs(D[i]) <= tau", "abs(D[j]) <= tau", "abs(D[m]) <= tau", "abs(N[i, j]) <= tau"]
    signal, each_error = "abs(c*(key(i) @ v))", "770*B*tau/(c*mu)"

    p.have(
        "norm(v_hat - v) <= eps_v",
        "so a large c gives all of v",
        assume=["c >= 1", "abs(D) <= tau", "tau/c <= eps_v/sqrt(d)"],
        name="values",
    )
    short = p.have("norm(key(i)) <= 3/2 and norm(query(j)) <= 1/(3*B)", assume="B >= 1")
    product = p.have(
        "abs(a @ W @ b) <= 1/2", assume=[*setting[:2], "norm(a) <= 3/2", "norm(b) <= 1/(3*B)"]
    )
    strong = p.have(
        f"{signal} >= c*mu/2",
        "with a largest entry of v mixed into every key, each signal is strong",
        assume=["c >= 1", "abs(v[m]) >= mu", largest],
    )
    smaller = p.have(
        "x <= 77*tau/(c*mu)",
        assume=[*setting[2:5], "s >= c*mu/2", "x <= 4.26*(6*(3/2*tau)/s)"],
    )
    error = "abs(score(i, j) - key(i) @ W @ query(j))"
    score = p.have(
        f"{error} <= 77*tau/(c*mu)",
        assume=[*setting, largest, *errors],
        using=[
            short,
            product.at(a="key(i)", b="query(j)"),
            strong,
            score_error.at(
                a="key(i)",
                b="query(j)",
                n="N[i, j]",
                n_a="D[m] + D[i]/2",
                n_b="D[j]/(3*B)",
                tau="3/2*tau",
            ),
            smaller.at(x=error, s=signal),
        ],
    )
    combined = p.have(
        "abs(6*B*x - 4*B*z - (6*B*s - 4*B*t)) <= 10*B*r",
        assume=["B >= 1", "abs(x - s) <= r", "abs(z - t) <= r"],
    )
    each = p.have(
        f"abs(entry(i, j) - W[i, j]) <= {each_error}",
        "two scores give an entry of W",
        assume=[*setting, largest, *errors, "abs(N[m, j]) <= tau"],
        using=[
            score,
            score.at(i="m"),
            combined.at(
                x="score(i, j)",
                z="score(m, j)",
                s="key(i) @ W @ query(j)",
                t="key(m) @ W @ query(j)",
                r="77*tau/(c*mu)",
            ),
        ],
    )
    p.have(
        "norm(W_hat - W) <= eps_W",
        "and a large c gives all of W, whatever tau is",
        assume=[
            *setting,
            "abs(v) <= abs(v[m])",
            "abs(D) <= tau",
            "all(abs(N) <= tau)",
            f"{each_error} <= eps_W/d",
        ],
        using=[each, frobenius.at(A="W_hat - W", E=each_error, eps="eps_W")],
        name="matrix",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
