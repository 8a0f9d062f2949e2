"""The identities behind the method `layer`, each for one head and one coordinate.

s and t are scores, R is the sum of the other tokens' exponentials, and (c, n) is the cosine and
sine of a turn.
"""

import symattn


def recovers_a_small_layer() -> bool:
    target = symattn.random_target(4, heads=2, layer=True)
    result = symattn.learn(symattn.oracle(target, "bits:128"), method="layer")
    return result.status == "exact" and result.matches_target is True


@symattn.script("whole-layer", "Vector answers give every head of a layer", origin="extension")
def whole_layer(p: symattn.Proof) -> None:
    p.let("Z", "exp(s) + k*exp(t) + R")
    shares = ["k > 0", "R >= 0"]

    p.have(
        "exp(s)/(exp(s) + exp(t) + R) <= exp(s - t)",
        "long tokens stretch every gap t - s, so all weight goes to one token",
        assume="R >= 0",
    )
    p.have(
        "s - t > h*(s + t)",
        "a token that stays watched as it shrinks and its rival grows has a margin for nudges",
        assume="(1 - h)*s > (1 + h)*t",
    )
    p.have(
        "u*(m*(1 + h)*x - m*x) + w*(m*(1 + g)*x - m*x) == 0",
        "a combination of stretches that vanishes at a watched token moves no answer",
        assume="u*h + w*g == 0",
    )
    p.have(
        "(a + b)*(W*b + q) - b*(W*b + q) == a*(W*b + q)",
        "the token a + b leads the query b by a score that is linear in a",
    )
    p.have(
        "w*m*(a + b) + (1 - w)*m*b - m*b == w*(m*a)",
        "less the query's value, an answer is linear in the weights, with known coefficients",
    )
    p.have(
        "(1 - exp(s)/Z - R/Z)/k == exp(t)/Z",
        "the k copies of the query share the weight that the keys leave",
        assume=shares,
    )
    p.have("log((exp(s)/Z)/(exp(t)/Z)) == s - t", "two weights give a score", assume=shares)
    p.have(
        "(k1*q2)*(k2*q1)/(k1*q1) == k2*q2",
        "a row and a column complete a table of rank one, and optimal-low-rank has any rank",
        assume="k1*q1 != 0",
    )
    p.have(
        "k1*((c*C - n*S)*q1 - (n*C + c*S)*q2) + k2*((n*C + c*S)*q1 + (c*C - n*S)*q2)"
        " == (c*k1 + n*k2)*(C*q1 - S*q2) + (c*k2 - n*k1)*(S*q1 + C*q2)",
        "moving a key further back turns its coordinates by a matrix that no query changes",
    )
    p.have(
        "c*(c*k1 + n*k2) - n*(c*k2 - n*k1) == k1",
        "once the angle is known, that turn can be undone",
        assume="c^2 + n^2 == 1",
    )
    p.cited(
        "random tokens reach the full rank of each M and W with high probability",
        "the Schwartz-Zippel lemma",
    )
    p.instance("the learner returns a layer with d = 4 and H = 2 exactly", recovers_a_small_layer)
    p.refute(
        "(a + b)*V*b - b*W*b == a*V*b",
        "under a rotary embedding each place has its own W, so the keys are not shifted by b",
    )
    p.refute(
        "exp(tanh(s))/(exp(tanh(s)) + exp(tanh(t))) <= exp(s - t)",
        "under a soft cap attention never becomes hard",
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
