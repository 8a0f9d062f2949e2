"""The proof kernel: the only code that makes a verdict. It checks, and never searches.

Read it in this order: terms, operators, notation and claims (what a claim means); polynomials,
normal, sums and angles (when two terms are equal); balls, signs and evidence (what is evident);
derivatives, axioms, rules and smt (what follows from what); points and verdicts (what earns one).
"""

from symattn.kernel import claims as claims  # it completes the table of operators
