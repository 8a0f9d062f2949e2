"""Verdicts as Coq proofs. docs/coq.md says what is exported, and what is then still trusted.

Read it in this order: files (Coq text); known and contexts (what is evident); identities, normal,
angles and sums (why a normal form is right); calculus, axioms and rules (the steps); reading,
phrases, words and statements (plain real numbers); estimates, points, runs, kinks and eigenvalues
(constants and counterexamples); theorems, modules and projects. The lemmas are in support/.
"""
