"""Theorem 6.1. Its explicit constants, the pivot and the mixed probe are our reconstruction.

e_i, e_j and e_p are any vectors of length at most 1, so in particular any axes. Each of n, n_p,
d_i, d_j and d_p is the error of one answer: of a probe, or of the estimate of an entry of v.
"""

import symattn

SETTING = ["B >= 2", "mu > 0", "0 <= tau <= mu/4"]


def score(u: str, noise: str, share: str, entry: str) -> str:
    """What the learner reads off [u/B + e_j/2; e_j/2], taking u . v to be share * entry."""
    return f"logit(clip({weight(u, noise, share, entry)}, c, 1 - c))"


def weight(u: str, noise: str, share: str, entry: str) -> str:
    answer = f"attn(W, v, [({u})/B + e_j/2, e_j/2]) + {noise}"
    return f"({answer} - (e_j @ v + d_j)/2)/({share}*({entry})/B)"


def small(*errors: str) -> list[str]:
    return [f"abs({error}) <= tau" for error in errors]


@symattn.script("thm-6.1", "d + d^2 noisy queries give W and v to any accuracy", origin="paper")
def noisy_recovery(p: symattn.Proof) -> None:
    p.declare(vectors="e_i e_j e_p u v", matrices="W", sequences="S")
    p.let("c", "sigmoid(-1/2)")
    p.let("t", "(u/B) @ W @ (e_j/2)")
    p.let("l_i", score("e_i", "n", "1", "e_i @ v + d_i"))
    p.let("l_p", score("e_p", "n_p", "1", "e_p @ v + d_p"))
    p.let("l_mix", score("(e_i + e_p)/2", "n", "1/2", "e_p @ v + d_p"))
    clipped_logit = p.cite("lemma-a.1", "general")
    bounded = ["B >= 2", "norm(W) <= B", "norm(e_j) <= 1"]
    ours = "reconstructed"

    p.have(
        "abs(n) < mu/2 <= abs(x + n)",
        "the threshold mu/2 tells the zero entries of v from the others",
        assume=[*SETTING[1:], "abs(x) >= mu", *small("n")],
        origin=ours,
    )
    window = p.have(
        "abs(t) <= 1/2", "the scaled probe's score is small", assume=[*bounded, "norm(u) <= 1"]
    )
    short = p.have(
        "norm((e_i + e_p)/2) <= 1",
        "the halved mixed probe is no longer than a plain one",
        assume=["norm(e_i) <= 1", "norm(e_p) <= 1"],
        origin=ours,
    )
    in_range = p.have(
        "c <= sigmoid(s) <= 1 - c and 0 <= sigmoid(s) <= 5/8",
        "so the true weight is in the window of lemma-a.1",
        assume="abs(s) <= 1/2",
    )
    weight_error = p.have(
        "abs((B*(n - d_j/2)/k - alpha*d_i)/(x + d_i)) <= (1/2 + 2/k)*B*tau/mu",
        "the error of a weight alpha that is read from the signal k x, with k = 1 or 1/2",
        assume=[
            *SETTING,
            "0 < k <= 1",
            "abs(x) >= mu",
            *small("n", "d_i", "d_j"),
            "0 <= alpha <= 5/8",
        ],
        origin=ours,
    )
    scaling = p.have("y <= 4.26*r", assume=["y <= 4.26*x", "x <= r"])
    logit_error = p.have(
        "abs(logit(clip(q, c, 1 - c)) - s) <= 4.26*r",
        "an error r in the weight is at most 4.26 r in the score",
        assume=["abs(s) <= 1/2", "abs(q - sigmoid(s)) <= r"],
        using=[
            in_range,
            clipped_logit.at(p="sigmoid(s)", K="4.26"),
            scaling.at(y="abs(logit(clip(q, c, 1 - c)) - s)", x="abs(q - sigmoid(s))"),
        ],
        name="logit-error",
        origin=ours,
    )
    reading = weight("u", "n", "k", "x + d_i")
    score_error = p.have(
        f"abs(logit(clip({reading}, c, 1 - c)) - t) <= 4.26*((1/2 + 2/k)*B*tau/mu)",
        "together: the error of the score that one probe gives",
        assume=[
            *SETTING,
            *bounded[1:],
            "norm(u) <= 1",
            "0 < k <= 1",
            "u @ v == k*x",
            "abs(x) >= mu",
            *small("n", "d_i", "d_j"),
        ],
        using=[
            window,
            in_range.at(s="t"),
            weight_error.at(alpha="sigmoid(t)"),
            logit_error.at(q=reading, s="t", r="(1/2 + 2/k)*B*tau/mu"),
        ],
        origin=ours,
    )
    plain_error, mixed_error = (f"4.26*((1/2 + 2/{k})*B*tau/mu)" for k in ("1", "(1/2)"))
    plain = p.have(
        "abs(2*B*l - w) <= 22*B**2*tau/mu",
        assume=[*SETTING, f"abs(l - w/(2*B)) <= {plain_error}"],
        origin=ours,
    )
    mixed = p.have(
        "abs(4*B*m - 2*B*l - w) <= 100*B**2*tau/mu",
        assume=[
            *SETTING,
            f"abs(l - z/(2*B)) <= {plain_error}",
            f"abs(m - (w + z)/(4*B)) <= {mixed_error}",
        ],
        origin=ours,
    )
    setting = [*SETTING, *bounded[1:], "norm(e_i) <= 1", *small("n", "d_j")]
    p.have(
        "abs(2*B*l_i - e_i @ W @ e_j) <= 22*B**2*tau/mu",
        "the error of an entry of W where v_i != 0",
        assume=[*setting, "abs(e_i @ v) >= mu", *small("d_i")],
        using=[score_error.at(u="e_i", k="1", x="e_i @ v"), plain.at(l="l_i", w="e_i @ W @ e_j")],
        origin=ours,
    )
    p.have(
        "abs(4*B*l_mix - 2*B*l_p - e_i @ W @ e_j) <= 100*B**2*tau/mu",
        "and where v_i = 0, with a pivot p",
        assume=[
            *setting,
            "e_i @ v == 0",
            "norm(e_p) <= 1",
            "abs(e_p @ v) >= mu",
            *small("n_p", "d_p"),
        ],
        using=[
            short,
            score_error.at(u="e_p", k="1", x="e_p @ v", n="n_p", d_i="d_p"),
            score_error.at(u="(e_i + e_p)/2", k="1/2", x="e_p @ v", d_i="d_p"),
            mixed.at(m="l_mix", l="l_p", w="e_i @ W @ e_j", z="e_p @ W @ e_j"),
        ],
        origin=ours,
    )
    total = p.have(
        "sum(S, E**2 - (S[i] @ u)**2) <= sum(S, 1)*E**2",
        "take one error for each row of S: if it is at most E, its square is E^2 less a square",
    )
    for name, count, each, tolerance in (
        ("v", "d", "tau", "eps_v/sqrt(d)"),
        ("W", "d**2", "100*B**2*tau/mu", "mu*eps_W/(100*B**2*d)"),
    ):
        squares = f"sum(S, ({each})**2 - (S[i] @ u)**2)"
        p.have(
            f"sqrt({squares}) <= eps_{name}",
            f"so the theorem's tolerance bounds the whole error of {name}",
            assume=[
                *SETTING,
                "d >= 1",
                f"sum(S, 1) == {count}",
                f"{squares} >= 0",
                f"tau <= {tolerance}",
            ],
            using=[total.at(E=each)],
            origin=ours,
        )
    p.refute(
        "abs(((e_i + e_p)/B) @ W @ (e_j/2)) <= 1/2",
        "this is why our mixed probe is halved",
        assume=[*bounded, "norm(e_i) <= 1", "norm(e_p) <= 1", "e_i @ e_p == 0"],
    )
    p.refute(
        "abs(logit(q) - s) <= 4.26*r",
        "this is why the estimated weight is clipped",
        assume=["abs(s) <= 1/2", "0 < q < 1", "abs(q - sigmoid(s)) <= r"],
    )
    p.refute(
        "abs(x + n) >= mu/2",
        "this is why the theorem asks for a margin",
        assume=[*SETTING[1:], "x != 0", *small("n")],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
