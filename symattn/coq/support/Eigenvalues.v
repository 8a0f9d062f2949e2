(** The greatest eigenvalue of a counterexample's matrix of rationals, and bounds on it. *)

Require Export Symattn.Spectral.

Definition cell (row : list Q) (k : Z) := nth (Z.to_nat k) row 0%Q.
Definition cell2 (rows : list (list Q)) (j : Z) := cell (nth (Z.to_nat j) rows []).

Section Matrix.
  Variables (n : positive) (rows : list (list Q)).
  Local Notation At k := (Num (k # 1)).
  Local Notation subscripts := (integers 0 (Zpos n)).
  Local Notation every P := (fold_right and True (map P subscripts)).

  Definition Eigenvalue :=
    Top (At (Zpos n)) (fun j k => Num (cell2 rows (Int_part (val j)) (Int_part (val k)))).

  Lemma Eigenvalue_defined : defined Eigenvalue.
  Proof. split; [apply Num_size | easy]. Qed.

  Lemma every_place P : every (fun j => P (At j)) -> All Zero (At (Zpos n)) P.
  Proof. intro; apply All_written; unfold numbers; now rewrite map_map. Qed.

  Lemma every_weaken (P Q : Z -> Prop) : (forall j, P j -> Q j) -> every P -> every Q.
  Proof. induction subscripts; simpl; intuition. Qed.

  Lemma Top_written A :
    every (fun j => every (fun k => agree (A (At j) (At k)) (Num (cell2 rows j k)))) ->
    Top (At (Zpos n)) A = Eigenvalue.
  Proof.
    intro H; apply Top_ext, every_place; [apply Num_size |]; revert H; apply every_weaken.
    intros j H; apply every_place; revert H; apply every_weaken; intros k ->%agree_eq.
    cbn [val Num real]; now rewrite !Q2R_integer, !Int_part_IZR.
  Qed.

  (** u.Au less level times u.u, in a form that computation writes out. *)
  Definition excess (level : Q) (u : Z -> R) :=
    let over f := fold_right Rplus 0 (map f subscripts) in
    over (fun j => u j * over (fun k => Q2R (cell2 rows j k) * u k))
    - Q2R level * over (fun j => u j ^ 2).

  Lemma excess_is level u (N := IZR (Zpos n)) :
    excess level (fun j => u (IZR j))
    = dot N u (fun j => dot N (fun k => Q2R (cell2 rows (Int_part j) (Int_part k))) u)
      - Q2R level * sum 0 N (fun j => u j ^ 2).
  Proof.
    unfold excess, dot, sum, N; rewrite places_IZR, !map_map; do 2 f_equal.
    apply map_ext; intro; rewrite map_map; do 2 f_equal.
    apply map_ext; intro; now rewrite !Int_part_IZR.
  Qed.

  Let N : size (IZR (Zpos n)).
  Proof. rewrite <- Q2R_integer; apply Num_size. Qed.

  Lemma Eigenvalue_below level : (forall u, excess level u <= 0) -> compares Eigenvalue LE (Num level).
  Proof.
    intro H; split; [apply Eigenvalue_defined | split; [easy |]]; simpl; rewrite Q2R_integer.
    edestruct form_attained as (u & L & ->); [exact N |].
    generalize (H (fun j => u (IZR j))); rewrite excess_is, L; unfold values; simpl; lra.
  Qed.

  (** The second premise says that the vector is not 0. *)
  Lemma Eigenvalue_above level vector (w := fun j => Q2R (cell vector j)) :
    0 <= excess level w -> excess 1 w < excess 0 w -> compares Eigenvalue GE (Num level).
  Proof.
    replace w with (fun j => w (Int_part (IZR j)))
      by (apply FunctionalExtensionality.functional_extensionality; intro; now rewrite Int_part_IZR).
    rewrite !(excess_is _ (fun x => w (Int_part x))), (Q2R_integer 0), (Q2R_integer 1); intros.
    split; [apply Eigenvalue_defined | split; [easy |]]; simpl; rewrite Q2R_integer.
    pose proof (form_below _ (fun j k => Q2R (cell2 rows (Int_part j) (Int_part k))) N
                           (fun x => w (Int_part x))).
    unfold values; simpl in *; nra.
  Qed.
End Matrix.

Lemma squeezed {a b} : compares a GE b -> compares a LE b -> agree a b.
Proof. plainly. Qed.

Ltac written_out := cbv - [Rplus Rminus Rmult Rdiv Rinv Ropp IZR Rle Rlt].
