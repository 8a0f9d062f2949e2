"""The scripts that prove the library's lemmas. `make library` stores their proofs.

A step with a name is a lemma, and its `because` is its title. It may rest on those before it.
"""

TOPICS = ("sums", "norms", "matrices", "information", "softmax")

# The search bounds a lemma's smaller side by its larger one. These it also uses the other way.
BOUNDS_BELOW = {
    *(
        "entropy-concave",
        "weight-above-rest",
        "titu",
        "log-sum",
        "gibbs",
        "pinsker",
        "entropy-nonnegative",
        "collision-entropy",
    ),
    *("min-entropy", "logsumexp-above-max", "logsumexp-above-mean", "weierstrass-product"),
    *("softmax-cocoercive", "hellinger", "l1-below-root-l2", "l2-below-root-max", "max-below-l2"),
    *(
        "l2-below-l1",
        "frobenius-below-root-spectral",
        "power-mean",
        "mean-below-max",
        "triangle-from-below",
    ),
}
# And these it states wherever their sums occur, for the scalar prover to combine.
COMBINES = {
    *("cauchy-schwarz", "cauchy-schwarz-matrices", "gibbs", "gibbs-variational", "pinsker"),
    *("softmax-entropy", "logsumexp-tangent", "softmax-monotone", "softmax-cocoercive"),
    *("logsumexp-smooth", "semidefinite-cauchy-schwarz", "cocoercive-matrix", "entropy-below-log"),
    *("square-of-sum", "logsumexp-above-mean", "log-of-product", "collision-entropy", "titu"),
    *("log-sum", "softmax-kl", "popoviciu", "donsker-varadhan", "form-below-trace", "spectral"),
    "form-below-spectral",
}
