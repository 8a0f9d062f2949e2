(** Every word that a theorem of this project uses, beyond Coq's own real analysis.

    This is the one file to read before trusting a statement. Coq's functions are total, so each
    theorem lists the conditions under which its terms are defined. Integers are real numbers that
    satisfy [integer]. A vector of length n is a function, read at 0, ..., n - 1. *)

Require Export Reals.
Require Import List ClassicalDedekindReals.
From Coquelicot Require Coquelicot.
Export ListNotations.
Open Scope R_scope.

(** a if P holds, and otherwise b. *)
Definition when (P : Prop) (a b : R) : R := if sig_not_dec P then a else b.

(** * Integers *)

Definition integer (x : R) : Prop := exists k : Z, x = IZR k.
Definition size (n : R) : Prop := integer n /\ 1 <= n.
Definition range (low high j : R) : Prop := integer j /\ low <= j < high.
Definition floor (x : R) : R := IZR (Int_part x).
Definition ceil (x : R) : R := - floor (- x).

(** * Real functions *)

(** Coq's [Rpower] is right only for a positive base. *)
Definition power (x y : R) : R :=
  when (0 < x) (Rpower x y) (when (integer y) (powerRZ x (Int_part y)) 0).
Definition power_defined (x y : R) : Prop := 0 < x \/ (x = 0 /\ 0 <= y) \/ (x < 0 /\ integer y).

Definition sigmoid (x : R) : R := 1 / (1 + exp (- x)).
Definition logit (p : R) : R := ln (p / (1 - p)).
Definition softplus (x : R) : R := ln (1 + exp x).
Definition relu (x : R) : R := Rmax x 0.
Definition erf (x : R) : R :=
  2 / sqrt PI * RInt.RInt (V := Hierarchy.R_CompleteNormedModule) (fun t => exp (- t ^ 2)) 0 x.
Definition gelu (x : R) : R := x * (1 + erf (x / sqrt 2)) / 2.

Notation derivative := Derive.Derive.
Definition differentiable (f : R -> R) (x : R) : Prop := exists d, derivable_pt_lim f x d.
Definition near (x : R) (P : R -> Prop) : Prop :=
  exists r, 0 < r /\ forall y, Rabs (y - x) < r -> P y.

(** * Over the integers j with low <= j < high *)

Definition integers (low high : Z) : list Z :=
  map (fun k => low + Z.of_nat k)%Z (seq 0 (Z.to_nat (high - low))).
Definition places (low high : R) : list R :=
  map IZR (integers (- Int_part (- low)) (- Int_part (- high))).

Definition sum (low high : R) (f : R -> R) : R := fold_right Rplus 0 (map f (places low high)).
Definition product (low high : R) (f : R -> R) : R := fold_right Rmult 1 (map f (places low high)).

(** The greatest f j among the j with a positive test. *)
Definition maximum_where (low high : R) (test f : R -> R) : R :=
  let values := map f (filter (fun j => if Rlt_dec 0 (test j) then true else false)
                              (places low high)) in
  fold_right Rmax (hd 0 values) values.
Definition maximum (low high : R) (f : R -> R) : R := maximum_where low high (fun _ => 1) f.
Definition minimum (low high : R) (f : R -> R) : R := - maximum low high (fun j => - f j).

(** * Vectors of length n *)

Definition basis (i j : R) : R := when (j = i) 1 0.
Definition mean (n : R) (x : R -> R) : R := sum 0 n x / n.
Definition dot (n : R) (x y : R -> R) : R := sum 0 n (fun j => x j * y j).
Definition norm (n : R) (x : R -> R) : R := sqrt (sum 0 n (fun j => x j ^ 2)).
Definition softmax (n : R) (x : R -> R) (i : R) : R := exp (x i) / sum 0 n (fun j => exp (x j)).
Definition logsumexp (n : R) (x : R -> R) : R := ln (sum 0 n (fun j => exp (x j))).
Definition entropy (n : R) (p : R -> R) : R :=
  - sum 0 n (fun j => when (p j = 0) 0 (p j * ln (p j))).
Definition kl (n : R) (p q : R -> R) : R :=
  sum 0 n (fun j => when (p j = 0) 0 (p j * ln (p j / q j))).
Definition rmsnorm (n : R) (x : R -> R) (eps i : R) : R :=
  x i / sqrt (mean n (fun j => x j ^ 2) + eps).
Definition layernorm (n : R) (x : R -> R) (eps i : R) : R :=
  rmsnorm n (fun j => x j - mean n x) eps i.

(** * Matrices, as functions of a row and a column *)

(** The supremum of u.Au over unit vectors u: for a symmetric A, its greatest eigenvalue. *)
Definition top_eigenvalue (n : R) (A : R -> R -> R) : R :=
  Rbar.real (Lub.Lub_Rbar (fun v =>
    exists u, sum 0 n (fun j => u j ^ 2) = 1 /\ v = dot n u (fun j => dot n (A j) u))).

Definition frobenius (m n : R) (A : R -> R -> R) : R :=
  sqrt (sum 0 m (fun j => sum 0 n (fun k => A j k ^ 2))).
Definition opnorm (m n : R) (A : R -> R -> R) : R :=
  sqrt (Rabs (top_eigenvalue n (fun j k => dot m (fun l => A l j) (fun l => A l k)))).

(** * One head of attention on tokens of length d. The last token asks *)

Definition score (d : R) (W : R -> R -> R) (x query : R -> R) : R :=
  dot d x (fun j => dot d (W j) query).
Definition added (terms : list R) : R := fold_left Rplus (tl terms) (hd 0 terms).

Definition attn (d : R) (W : R -> R -> R) (v : R -> R) (tokens : list (R -> R)) : R :=
  let weight x := exp (score d W x (last tokens (fun _ => 0))) in
  added (map (fun x => weight x / added (map weight tokens) * dot d x v) tokens).

(** The same, for the n rows of a matrix. *)
Definition attn_of_rows (n d : R) (W : R -> R -> R) (v : R -> R) (X : R -> R -> R) : R :=
  dot n (softmax n (fun j => score d W (X j) (X (n - 1)))) (fun j => dot d (X j) v).
