(** All that an exported proof needs. *)

From Symattn Require Export Identities Calculus Eigenvalues Kinks Runs Reading.

(** Proofs name every step, so Coq need never look inside an operator to compare two terms. *)
Global Opaque Num Pi Add Mul Pow Inv Log Asin App Power Given Cond Fold Greatest Diff Top Root
  Eigenvalue.
Global Strategy 100 [Entry Entry2 fact compares agree has whole within derives steady].
Global Strategy 200 [exp ln sqrt sin cos atan asin PI erf power sum product maximum_where].
