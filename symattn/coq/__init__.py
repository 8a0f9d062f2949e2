"""Verdicts as Coq proofs. docs/coq.md says what is exported, and what is then still trusted.

Read it in this order: files (Coq text); known and contexts (what is evident); identities, normal,
angles and sums (why a normal form is right); calculus, axioms and rules (the steps); reading,
estimates and points (plain real numbers); theorems and projects. The lemmas are in support/.
"""
