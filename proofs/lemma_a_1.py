"""Lemma A.1, and its best constant."""

import symattn


@symattn.script("lemma-a.1", "The clipped logit is 5-Lipschitz", origin="paper")
def clipped_logit(p: symattn.Proof) -> None:
    p.let("c", "sigmoid(-1/2)")
    p.let("L", "2 + 2*cosh(1/2)")
    p.let("gap", "abs(logit(clip(q, c, 1 - c)) - logit(p))")
    window = "c <= p <= 1 - c"

    slope = p.have(
        "abs(logit(r) - logit(p)) <= L*abs(r - p)",
        "in the window, the slope of logit is at most L",
        assume=[window, "c <= r <= 1 - c"],
        origin="extension",
    )
    p.have("1/(c*(1 - c)) == L", "and at the window's ends it is L", origin="extension")
    inside = p.have("c <= clip(q, c, 1 - c) <= 1 - c", "clipping lands in the window")
    nearer = p.have(
        "abs(clip(q, c, 1 - c) - p) <= abs(q - p)", "and never moves away from p", assume=window
    )
    chain = p.have("x <= K*z", assume=["x <= L*y", "y <= z", "0 <= z", "L <= K"])
    steps = [inside, slope.at(r="clip(q, c, 1 - c)"), nearer]
    sides = {"x": "gap", "y": "abs(clip(q, c, 1 - c) - p)", "z": "abs(q - p)"}
    general = p.have(
        "gap <= K*abs(q - p)",
        "so every constant from L = 4.25525... upwards works",
        assume=[window, "L <= K"],
        using=[*steps, chain.at(**sides)],
        name="general",
        origin="extension",
    )
    p.have("gap <= 5*abs(q - p)", assume=window, using=[general.at(K="5")], name="lemma")
    p.have(
        "abs(logit(clip(1/2, c, 1 - c)) - logit(sigmoid(-K))) > K*abs(1/2 - sigmoid(-K))",
        "for p outside the window no constant K works",
        assume="K > 0",
    )
    p.refute(
        "gap <= 4.25*abs(q - p)",
        "the paper's 5 is safe, and cannot be lowered as far as 4.25",
        assume=window,
    )
    p.refute(
        "abs(logit(q) - logit(p)) <= 5*abs(q - p)",
        "this is why the lemma clips q",
        assume=[window, "0 < q < 1"],
    )


if __name__ == "__main__":
    symattn.run_script(__file__)
