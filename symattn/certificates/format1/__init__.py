"""The proof kernel: the only code that makes a verdict. It checks, and never searches.

Read it in this order: terms, definitions and claims (what a claim means); polynomials, normal and
bilinear (when two terms are equal); balls and signs (what is evident); rules and smt (what follows
from what); points and verdicts (what earns a verdict).
"""
