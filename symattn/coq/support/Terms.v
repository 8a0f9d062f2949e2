(** The kernel's terms and formulas, and when a term is defined.

    A term is a real number together with the condition under which it is defined. A variable is a
    defined term, and a binder takes a function, so substitution is Coq's own. *)

Require Export Symattn.Numbers.
Require Import PropExtensionality.

Record term := Term { defined : Prop; val : R }.
Definition real (x : R) := Term True x.

(** * Sets of signs *)

Record signs := Signs { may_be_negative : bool; may_be_zero : bool; may_be_positive : bool }.
Implicit Types S : signs.
Definition NONE := Signs false false false.
Definition LT := Signs true false false.
Definition EQ := Signs false true false.
Definition GT := Signs false false true.
Definition LE := Signs true true false.
Definition NE := Signs true false true.
Definition GE := Signs false true true.
Definition ANY := Signs true true true.

(** x - y has one of the signs. *)
Definition related (S : signs) (x y : R) : Prop :=
  match S with
  | Signs false false false => False
  | Signs true false false => x < y
  | Signs false true false => x = y
  | Signs false false true => x > y
  | Signs true true false => x <= y
  | Signs true false true => x <> y
  | Signs false true true => x >= y
  | Signs true true true => True
  end.

Definition complement S := let (n, z, p) := S in Signs (negb n) (negb z) (negb p).

Ltac each_sign := repeat match goal with S : signs |- _ => destruct S as [[] [] []] end.

Lemma related_complement S x y : related (complement S) x y <-> ~ related S x y.
Proof. each_sign; simpl; lra. Qed.

(** * Formulas *)

Definition fact t S := defined t /\ related S (val t) 0.
Definition compares a S b := defined a /\ defined b /\ related S (val a) (val b).
Definition agree a b := defined a /\ defined b /\ val a = val b.
Definition refines a b := defined a -> agree a b.
Definition whole t := defined t -> integer (val t).

Definition is_integer t := defined t /\ integer (val t).
Definition is_size t := defined t /\ size (val t).
Definition within low high j :=
  defined low /\ defined high /\ defined j /\ range (val low) (val high) (val j).

Definition All low high (P : term -> Prop) := forall j, within low high j -> P j.
Definition Any low high (P : term -> Prop) := exists j, within low high j /\ P j.

(** * Operators *)

Definition Num (q : Q) := real (Q2R q).
Definition Pi := real PI.
Definition Entry (x : R -> R) j := Term (defined j) (x (val j)).
Definition Entry2 (A : R -> R -> R) j k := Term (defined j /\ defined k) (A (val j) (val k)).
Definition Add a b := Term (defined a /\ defined b) (val a + val b).
Definition Mul a b := Term (defined a /\ defined b) (val a * val b).
Definition Pow a (n : N) := Term (defined a) (val a ^ N.to_nat n).
Definition Inv a := Term (fact a NE) (/ val a).
Definition Log a := Term (fact a GT) (ln (val a)).
Definition Asin a := Term (defined a /\ -1 <= val a <= 1) (asin (val a)).

(** A function that is defined everywhere. *)
Definition App (f : R -> R) a := Term (defined a) (f (val a)).

Definition Power a b :=
  Term (defined a /\ defined b /\ power_defined (val a) (val b)) (power (val a) (val b)).
Definition Given a b := Term (defined a /\ defined b) (val a).
Definition Cond S test a b :=
  Term (defined test /\ (fact test S -> defined a) /\ (fact test (complement S) -> defined b))
       (when (related S (val test) 0) (val a) (val b)).

Definition values (f : term -> term) (x : R) := val (f (real x)).

Definition Fold (op : R -> R -> R) unit low high f :=
  Term (defined low /\ defined high /\ All low high (fun j => defined (f j)))
       (fold_right op unit (map (values f) (places (val low) (val high)))).
Notation Sum := (Fold Rplus 0).
Notation Prod := (Fold Rmult 1).

Definition Greatest low high test f :=
  Term (All low high (fun j => defined (test j) /\ (fact (test j) GT -> defined (f j)))
        /\ Any low high (fun j => fact (test j) GT))
       (maximum_where (val low) (val high) (values test) (values f)).

Definition Diff a f :=
  Term (defined a /\ near (val a) (fun x => defined (f (real x)))
        /\ differentiable (values f) (val a))
       (derivative (values f) (val a)).

Notation Zero := (Num (0 # 1)).
Notation One := (Num (1 # 1)).
Notation Neg := (Mul (Num (-1 # 1))).
Notation Sub a b := (Add a (Neg b)).

Definition Top n (A : term -> term -> term) :=
  Term (is_size n /\ All Zero n (fun j => All Zero n (fun k => defined (A j k))))
       (top_eigenvalue (val n) (fun j => values (A (real j)))).

(** Turn a statement about terms into one about real numbers. *)
Ltac expose :=
  unfold refines, agree, compares, whole, is_integer, is_size, within, fact in *; simpl in *;
  unfold fact in *; simpl in *; rewrite ?Q2R_integer in *.
Ltac plainly := expose; intuition (auto; try congruence; try lra).

(** * Equality *)

Lemma term_eq a b : (defined a <-> defined b) -> val a = val b -> a = b.
Proof. destruct a, b; simpl; now intros ->%propositional_extensionality ->. Qed.

Lemma agree_eq {a b} : agree a b -> a = b.
Proof. intro; apply term_eq; plainly. Qed.

Lemma real_val {a} : defined a -> real (val a) = a.
Proof. intro; apply term_eq; plainly. Qed.

Lemma agree_refl {a} : defined a -> agree a a.
Proof. plainly. Qed.

Lemma agree_sym {a b} : agree a b -> agree b a.
Proof. plainly. Qed.

Lemma agree_trans {a b c} : agree a b -> agree b c -> agree a c.
Proof. plainly. Qed.

Lemma agree_left {a b} : agree a b -> defined a.
Proof. plainly. Qed.

Lemma agree_right {a b} : agree a b -> defined b.
Proof. plainly. Qed.

Lemma eq_agree {a b} : a = b -> refines a b.
Proof. intros ->; plainly. Qed.

Lemma transport (P : term -> Prop) {a b} : agree a b -> P a -> P b.
Proof. now intros ->%agree_eq. Qed.

Lemma agree_in (f : term -> term) {a b} : agree a b -> refines (f a) (f b).
Proof. intros ->%agree_eq; plainly. Qed.

Lemma Add_agree {a b c d} : agree a c -> agree b d -> agree (Add a b) (Add c d).
Proof. plainly. Qed.

Lemma Mul_agree {a b c d} : agree a c -> agree b d -> agree (Mul a b) (Mul c d).
Proof. plainly. Qed.

(** The kernel writes a - 3 as a + (-3), and any other a - b as a + (-1) b. *)
Lemma minus_term a b : Sub a b = Sub a b.
Proof. easy. Qed.

Lemma minus_number a q : Add a (Num (- q)) = Sub a (Num q).
Proof. apply term_eq; expose; [tauto | rewrite Q2R_opp; ring]. Qed.

Lemma compares_of_fact {d a b S} : d = Sub a b -> fact d S -> compares a S b.
Proof. intros ->; each_sign; plainly. Qed.

Lemma fact_of_compares {d a b} S : d = Sub a b -> compares a S b -> fact d S.
Proof. intros ->; each_sign; plainly. Qed.

(** * A term is defined where its parts are, and its own condition holds *)

Lemma Num_defined q : defined (Num q). Proof. easy. Qed.
Lemma Pi_defined : defined Pi. Proof. easy. Qed.
Lemma fact_defined {t S} : fact t S -> defined t. Proof. plainly. Qed.
Lemma integer_defined {t} : is_integer t -> defined t. Proof. plainly. Qed.
Lemma size_integer {t} : is_size t -> is_integer t. Proof. unfold is_size, size; plainly. Qed.
Lemma within_integer {low high j} : within low high j -> is_integer j.
Proof. unfold within, range; plainly. Qed.

Lemma Entry_defined x {j} : defined j -> defined (Entry x j). Proof. easy. Qed.
Lemma Entry_1 {x j} : defined (Entry x j) -> defined j. Proof. easy. Qed.
Lemma Entry2_defined A {j k} : defined j -> defined k -> defined (Entry2 A j k). Proof. easy. Qed.
Lemma Entry2_1 {A j k} : defined (Entry2 A j k) -> defined j. Proof. plainly. Qed.
Lemma Entry2_2 {A j k} : defined (Entry2 A j k) -> defined k. Proof. plainly. Qed.

Lemma Add_defined {a b} : defined a -> defined b -> defined (Add a b). Proof. easy. Qed.
Lemma Add_1 {a b} : defined (Add a b) -> defined a. Proof. plainly. Qed.
Lemma Add_2 {a b} : defined (Add a b) -> defined b. Proof. plainly. Qed.
Lemma Mul_defined {a b} : defined a -> defined b -> defined (Mul a b). Proof. easy. Qed.
Lemma Mul_1 {a b} : defined (Mul a b) -> defined a. Proof. plainly. Qed.
Lemma Mul_2 {a b} : defined (Mul a b) -> defined b. Proof. plainly. Qed.
Lemma Given_defined {a b} : defined a -> defined b -> defined (Given a b). Proof. easy. Qed.
Lemma Given_1 {a b} : defined (Given a b) -> defined a. Proof. plainly. Qed.
Lemma Given_2 {a b} : defined (Given a b) -> defined b. Proof. plainly. Qed.

Lemma Pow_defined n {a} : defined a -> defined (Pow a n). Proof. easy. Qed.
Lemma Pow_1 {a n} : defined (Pow a n) -> defined a. Proof. easy. Qed.
Lemma App_defined f {a} : defined a -> defined (App f a). Proof. easy. Qed.
Lemma App_1 {f a} : defined (App f a) -> defined a. Proof. easy. Qed.

Lemma Inv_defined {a} : fact a NE -> defined (Inv a). Proof. easy. Qed.
Lemma Inv_domain {a} : defined (Inv a) -> fact a NE. Proof. easy. Qed.
Lemma Inv_1 {a} : defined (Inv a) -> defined a. Proof. plainly. Qed.
Lemma Log_defined {a} : fact a GT -> defined (Log a). Proof. easy. Qed.
Lemma Log_domain {a} : defined (Log a) -> fact a GT. Proof. easy. Qed.
Lemma Log_1 {a} : defined (Log a) -> defined a. Proof. plainly. Qed.

Lemma Asin_defined {a} : fact (Sub One (Pow a 2)) GE -> defined (Asin a).
Proof. expose; intuition nra. Qed.
Lemma Asin_domain {a} : defined (Asin a) -> fact (Sub One (Pow a 2)) GE.
Proof. expose; intuition nra. Qed.
Lemma Asin_1 {a} : defined (Asin a) -> defined a. Proof. plainly. Qed.

Lemma Power_1 {a b} : defined (Power a b) -> defined a. Proof. plainly. Qed.
Lemma Power_2 {a b} : defined (Power a b) -> defined b. Proof. plainly. Qed.

Lemma Power_above {a b} : fact a GT -> defined b -> defined (Power a b).
Proof. expose; unfold power_defined; intuition. Qed.
Lemma Power_from_zero {a b} : fact a GE -> fact b GE -> defined (Power a b).
Proof. expose; unfold power_defined; intuition lra. Qed.
Lemma Power_of_nonzero {a b} : fact a NE -> defined b -> whole b -> defined (Power a b).
Proof. expose; unfold power_defined; destruct (Rtotal_order (val a) 0); intuition. Qed.
Lemma Power_natural {a b} : defined a -> fact b GE -> whole b -> defined (Power a b).
Proof. expose; unfold power_defined; destruct (Rtotal_order (val a) 0); intuition. Qed.

(** A root is a power whose exponent is a fraction. *)
Definition root_domain (q : Q) := if (0 <=? Qnum q)%Z then GE else GT.

Lemma Q2R_sign q : if (0 <=? Qnum q)%Z then 0 <= Q2R q else Q2R q < 0.
Proof.
  rewrite <- (Q2R_integer 0); destruct (Z.leb_spec 0 (Qnum q));
    [apply Qle_Rle; unfold Qle | apply Qlt_Rlt; unfold Qlt]; simpl; lia.
Qed.

Lemma Root_defined q {a} : fact a (root_domain q) -> defined (Power a (Num q)).
Proof.
  generalize (Q2R_sign q); unfold root_domain; destruct Z.leb; expose; unfold power_defined;
    intuition lra.
Qed.

Lemma Root_domain q {a} : fractional q = true -> defined (Power a (Num q)) -> fact a (root_domain q).
Proof.
  intros N%not_integer; generalize (Q2R_sign q); unfold root_domain.
  destruct Z.leb; expose; unfold power_defined; intuition lra.
Qed.

Lemma Cond_defined S {test} a b : defined test -> (fact test S -> defined a) ->
  (fact test (complement S) -> defined b) -> defined (Cond S test a b).
Proof. easy. Qed.
Lemma Cond_1 {S test a b} : defined (Cond S test a b) -> defined test. Proof. plainly. Qed.

Lemma Fold_defined op unit {low high} f : defined low -> defined high ->
  All low high (fun j => defined (f j)) -> defined (Fold op unit low high f).
Proof. easy. Qed.
Lemma Fold_1 {op unit low high f} : defined (Fold op unit low high f) -> defined low.
Proof. plainly. Qed.
Lemma Fold_2 {op unit low high f} : defined (Fold op unit low high f) -> defined high.
Proof. plainly. Qed.
Lemma Fold_each {op unit low high f} :
  defined (Fold op unit low high f) -> All low high (fun j => defined (f j)).
Proof. plainly. Qed.

Lemma Greatest_defined {low high} test f :
  All low high (fun j => defined (test j) /\ (fact (test j) GT -> defined (f j))) ->
  Any low high (fun j => fact (test j) GT) -> defined (Greatest low high test f).
Proof. easy. Qed.
Lemma Greatest_1 {low high test f} : defined (Greatest low high test f) -> defined low.
Proof. intros (_ & j & H & _); apply H. Qed.
Lemma Greatest_2 {low high test f} : defined (Greatest low high test f) -> defined high.
Proof. intros (_ & j & H & _); apply H. Qed.
Lemma Greatest_each {low high test f} : defined (Greatest low high test f) ->
  All low high (fun j => defined (test j) /\ (fact (test j) GT -> defined (f j))).
Proof. now intros []. Qed.
Lemma Greatest_some {low high test f} :
  defined (Greatest low high test f) -> Any low high (fun j => fact (test j) GT).
Proof. now intros []. Qed.

Lemma Diff_1 {a f} : defined (Diff a f) -> defined a. Proof. plainly. Qed.

Lemma Top_defined {n} A : is_size n ->
  All Zero n (fun j => All Zero n (fun k => defined (A j k))) -> defined (Top n A).
Proof. easy. Qed.
Lemma Top_each {n A} :
  defined (Top n A) -> All Zero n (fun j => All Zero n (fun k => defined (A j k))).
Proof. now intros []. Qed.

(** * Places in a range *)

Lemma within_real {low high x} :
  defined low -> defined high -> In x (places (val low) (val high)) -> within low high (real x).
Proof. now intros L H I%in_places. Qed.

Lemma within_place {low high j} : within low high j -> In (val j) (places (val low) (val high)).
Proof. intro H; apply in_places, H. Qed.

Lemma values_at f {low high j} : within low high j -> values f (val j) = val (f j).
Proof. intro H; unfold values; now rewrite real_val by apply H. Qed.

Lemma within_intro {low high j} : whole j -> compares j GE low -> compares high GT j ->
  within low high j.
Proof. unfold within, range; plainly. Qed.

Lemma within_low {low high j} : within low high j -> compares j GE low.
Proof. unfold within, range; plainly. Qed.

Lemma within_high {low high j} : within low high j -> compares high GT j.
Proof. unfold within, range; plainly. Qed.

Lemma within_first {n} : is_size n -> within Zero n Zero.
Proof. unfold within, range, is_size, size; plainly. Qed.

Lemma within_last {n} : is_size n -> within Zero n (Add n (Num (-1 # 1))).
Proof. unfold within, range, is_size, size; plainly. Qed.

Lemma Num_size k : is_size (Num (Zpos k # 1)).
Proof. unfold is_size, size; expose; repeat split; auto; apply IZR_le; lia. Qed.

Lemma Add_size {a b} : is_size a -> is_size b -> is_size (Add a b).
Proof. unfold is_size, size; plainly. Qed.

Lemma Mul_size {a b} : is_size a -> is_size b -> is_size (Mul a b).
Proof. unfold is_size, size; plainly; nra. Qed.
