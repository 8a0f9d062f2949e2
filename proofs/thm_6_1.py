"""Theorem 6.1. Its explicit constants, the pivot and the mixed probe are our reconstruction.

The first steps are about one probe, with any vectors u and e_j of length at most 1. There n is the
error of its answer, and d_i and d_j those of two entries of v. In the later steps D holds the
errors of all entries of v, N those of the d^2 probes, and m is the pivot.
"""

from functools import partial

import symattn
from symattn.prover.scripts.steps import Step

SETTING = ["B >= 2", "mu > 0", "0 <= tau <= mu/4"]


def small(*errors: str) -> list[str]:
    return [f"abs({error}) <= tau" for error in errors]


@symattn.script("thm-6.1", "d + d^2 noisy queries give W and v to any accuracy", origin="paper")
def noisy_recovery(p: symattn.Proof) -> None:
    p.declare(vectors="e_i e_j e_p u v D", matrices="W N A", indices="i j m < len(v)")
    p.let("c", "sigmoid(-1/2)")
    p.let("t", "(u/B) @ W @ (e_j/2)")
    p.let(
        "weight(u, w, n, d_w, signal)",
        "(attn(W, v, [u/B + w/2, w/2]) + n - (w @ v + d_w)/2)/(signal/B)",
    )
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
    reading = "weight(u, e_j, n, d_j, k*(x + d_i))"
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
    whole(p, score_error)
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


def margin(i: str) -> str:
    return f"v[{i}] == 0 or abs(v[{i}]) >= mu"


def mixing(s: str) -> list[str]:
    """What makes s a good share of the pivot for row i."""
    return [f"0 <= {s} <= 1", f"{s}*v[i] == 0", f"abs(led(v, i, {s})) >= mu"]


def whole(p: symattn.Proof, score_error: Step) -> None:
    """From the score of one probe to all of W and v."""
    p.let("d", "len(v)")
    p.let("e(i)", "basis(d, i)")
    p.let("v_hat", "[attn(W, v, [e(i)]) + D[i] for i in range(d)]")
    p.let("mix(i)", "1 if abs(v[i] + D[i]) < mu/2 else 0")
    p.let("probe(i, s)", "(e(i) + s*e(m))/(1 + s)")
    p.let("led(z, i, s)", "(1 - s)*z[i] + s*z[m]")
    p.let("score(u, j, n, signal)", "logit(clip(weight(u, e(j), n, D[j], signal), c, 1 - c))")
    p.let("own(i, j, s)", "score(probe(i, s), j, N[i, j], 1/(1 + s)*(led(v, i, s) + led(D, i, s)))")
    p.let("pivots(j)", "score(e(m), j, N[m, j], 1*(v[m] + D[m]))")
    p.let("entry(i, j, s)", "2*B*((1 + s)*own(i, j, s) - s*pivots(j))")
    p.let("W_hat", "[[entry(i, j, mix(i)) for j in range(d)] for i in range(d)]")
    have = partial(p.have, origin="reconstructed")
    pivot, each_error = "abs(v[m]) >= mu", "100*B**2*tau/mu"
    known, choice = [*SETTING, "norm(W) <= B", pivot], mixing("s")
    errors = small("D[i]", "D[j]", "D[m]", "N[i, j]", "N[m, j]")

    p.have("v_hat == v + D", "d queries give v, with the errors D")
    p.have(
        "norm(D) <= eps_v",
        "so the theorem's tolerance bounds the whole error of v",
        assume=["abs(D) <= tau", "tau <= eps_v/sqrt(d)"],
        name="values",
    )
    have(
        pivot,
        "any entry whose estimate passes the threshold is a pivot",
        assume=[*SETTING[1:], margin("m"), *small("D[m]"), "abs(v[m] + D[m]) >= mu/2"],
    )
    chosen = have(
        " and ".join(mixing("mix(i)")),
        "the pivot is mixed in just where v_i = 0",
        assume=[*SETTING[1:], margin("i"), pivot, *small("D[i]")],
    )
    axes = have("norm(e(j)) <= 1 and norm(e(m)) <= 1")
    short = have(
        "norm(probe(i, s)) <= 1",
        "the halved mixed probe is no longer than a plain one",
        assume=choice[0],
    )
    signal = have("probe(i, s) @ v == 1/(1 + s)*led(v, i, s)", assume=choice[:2])
    noise = have("abs(led(D, i, s)) <= tau", assume=[choice[0], *small("D[i]", "D[m]")])
    own_error, pivot_error = (f"4.26*((1/2 + 2/{k})*B*tau/mu)" for k in ("(1/(1 + s))", "1"))
    own_score, pivot_score = "(probe(i, s)/B) @ W @ (e(j)/2)", "(e(m)/B) @ W @ (e(j)/2)"
    in_column = score_error.at(e_j="e(j)", d_j="D[j]")
    own = have(
        f"abs(own(i, j, s) - {own_score}) <= {own_error}",
        assume=[*known, *choice, *errors],
        using=[
            axes,
            short,
            signal,
            noise,
            in_column.at(
                u="probe(i, s)", k="1/(1 + s)", x="led(v, i, s)", n="N[i, j]", d_i="led(D, i, s)"
            ),
        ],
    )
    pivots = have(
        f"abs(pivots(j) - {pivot_score}) <= {pivot_error}",
        assume=[*known, *errors],
        using=[axes, in_column.at(u="e(m)", k="1", x="v[m]", n="N[m, j]", d_i="D[m]")],
    )
    total = have(
        f"2*B*((1 + s)*{own_error} + s*{pivot_error}) <= (22 + 78*s)*B**2*tau/mu <= {each_error}",
        "an entry's error is at most 22 B^2 tau/mu, or 100 B^2 tau/mu from a mixed probe",
        assume=[*SETTING, choice[0]],
    )
    triangle = have(
        "abs(2*B*((1 + s)*l - s*r) - (2*B*((1 + s)*y - s*z))) <= E",
        assume=[
            "B >= 2",
            choice[0],
            "abs(l - y) <= g",
            "abs(r - z) <= h",
            "2*B*((1 + s)*g + s*h) <= E",
        ],
    )
    entry = have(
        f"abs(entry(i, j, s) - W[i, j]) <= {each_error}",
        assume=[*known, *choice, *errors],
        using=[
            total,
            own,
            pivots,
            triangle.at(
                l="own(i, j, s)",
                r="pivots(j)",
                y=own_score,
                z=pivot_score,
                g=own_error,
                h=pivot_error,
                E=each_error,
            ),
        ],
    )
    each = have(
        f"abs(entry(i, j, mix(i)) - W[i, j]) <= {each_error}",
        assume=[*known, margin("i"), *errors],
        using=[chosen, entry.at(s="mix(i)")],
    )
    frobenius = p.have(
        "norm(A) <= eps",
        "d^2 errors of at most E have a Frobenius norm of at most d E",
        assume=["all(abs(A) <= E)", "E <= eps/d"],
        name="frobenius",
    )
    p.have(
        "norm(W_hat - W) <= eps_W",
        "so d^2 more queries, with the errors N, give all of W",
        assume=[
            *known,
            f"all({margin('i')} for i in range(d))",
            "abs(D) <= tau",
            "all(abs(N) <= tau)",
            "tau <= mu*eps_W/(100*B**2*d)",
        ],
        using=[each, frobenius.at(A="W_hat - W", E=each_error, eps="eps_W")],
        name="matrix",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
