(** From the kernel's terms and formulas to the textbook's words.

    Each lemma named [_is] gives a term's value. Each named [_reads] says when a formula holds. *)

Require Export Symattn.Functions Symattn.Sums.
Require Import FunctionalExtensionality.

(** * Values *)

Lemma itself_is t : val t = val t. Proof. easy. Qed.
Lemma agree_is {a b x} : agree a b -> val b = x -> val a = x. Proof. plainly. Qed.
Lemma integer_is k : val (Num (k # 1)) = IZR k. Proof. apply Q2R_integer. Qed.
Lemma fraction_is k d : val (Num (k # d)) = IZR k / IZR (Zpos d). Proof. easy. Qed.
Lemma Pi_is : val Pi = PI. Proof. easy. Qed.

Notation Sigmoid a := (Mul One (Inv (Add (Exp (Neg a)) One))).

Section Values.
  Context {a b : term} {x y : R} (A : val a = x) (B : val b = y).
  Local Ltac unfolded := expose; rewrite ?A, ?minus_one_times; try easy.

  Lemma Entry_is f : val (Entry f a) = f x. Proof. unfolded. Qed.
  Lemma Neg_is : val (Neg a) = - x. Proof. unfolded. Qed.
  Lemma Inv_is : val (Inv a) = / x. Proof. unfolded. Qed.
  Lemma Pow_is n : val (Pow a n) = x ^ N.to_nat n. Proof. unfolded. Qed.
  Lemma App_is f : val (App f a) = f x. Proof. unfolded. Qed.
  Lemma Log_is : val (Log a) = ln x. Proof. unfolded. Qed.
  Lemma Asin_is : val (Asin a) = asin x. Proof. unfolded. Qed.
  Lemma Given_is c : val (Given a c) = x. Proof. unfolded. Qed.
  Lemma sqrt_is : val (Sqrt a) = sqrt x. Proof. rewrite <- power_half; unfolded. Qed.

  Lemma sigmoid_is : val (Sigmoid a) = sigmoid x.
  Proof. unfolded; now rewrite Rplus_comm. Qed.
  Lemma logit_is : val (Log (Mul a (Inv (Sub One a)))) = logit x. Proof. unfolded. Qed.
  Lemma softplus_is : val (Log (Add (Exp a) One)) = softplus x.
  Proof. unfolded; now rewrite Rplus_comm. Qed.
  Lemma sinh_is : val (Mul (Sub (Exp a) (Exp (Neg a))) (Inv (Num (2 # 1)))) = sinh x.
  Proof. unfolded. Qed.
  Lemma cosh_is : val (Mul (Add (Exp a) (Exp (Neg a))) (Inv (Num (2 # 1)))) = cosh x.
  Proof. unfolded. Qed.
  Lemma tanh_is : val (Mul (Sub (Exp a) (Exp (Neg a))) (Inv (Add (Exp a) (Exp (Neg a))))) = tanh x.
  Proof. unfolded; unfold tanh, sinh, cosh; generalize (exp_pos x) (exp_pos (- x)); intros; field; lra. Qed.
  Lemma tan_is : val (Mul (Sin a) (Inv (Cos a))) = tan x. Proof. unfolded. Qed.
  Lemma acos_is : val (Sub (Mul Pi (Inv (Num (2 # 1)))) (Asin a)) = acos x.
  Proof. unfolded; unfold acos, asin; repeat destruct Rle_dec; lra. Qed.
  Lemma ceil_is : val (Neg (Floor (Neg a))) = ceil x. Proof. unfolded. Qed.
  Lemma relu_is : val (Mul (Add a (Abs a)) (Inv (Num (2 # 1)))) = relu x.
  Proof. unfolded; unfold relu, Rmax, Rabs; destruct Rle_dec, Rcase_abs; lra. Qed.
  Lemma gelu_is :
    val (Mul (Mul a (Add (App erf (Mul a (Inv (Sqrt (Num (2 # 1)))))) One)) (Inv (Num (2 # 1)))) = gelu x.
  Proof. unfolded; now rewrite Q2R_half, power_half, Rplus_comm. Qed.

  Local Ltac both := expose; rewrite A, B, ?minus_one_times; try easy.

  Lemma Entry2_is f : val (Entry2 f a b) = f x y. Proof. both. Qed.
  Lemma Add_is : val (Add a b) = x + y. Proof. both. Qed.
  Lemma Mul_is : val (Mul a b) = x * y. Proof. both. Qed.
  Lemma Div_is : val (Mul a (Inv b)) = x / y. Proof. both. Qed.
  Lemma Power_is : val (Power a b) = power x y. Proof. both. Qed.
  Lemma Sub_is {d} : d = Sub a b -> val d = x - y. Proof. intros ->; both. Qed.

  Lemma Rmax_is {d} : d = Sub a b -> val (Mul (Add (Add a b) (Abs d)) (Inv (Num (2 # 1)))) = Rmax x y.
  Proof. intros ->; both; unfold Rmax, Rabs; destruct Rle_dec, Rcase_abs; lra. Qed.
  Lemma Rmin_is {d} : d = Sub a b -> val (Mul (Sub (Add a b) (Abs d)) (Inv (Num (2 # 1)))) = Rmin x y.
  Proof. intros ->; both; unfold Rmin, Rabs; destruct Rle_dec, Rcase_abs; lra. Qed.

  Lemma sign_reads S : related S (val a) 0 <-> related S x 0. Proof. now rewrite A. Qed.
  Lemma comparison_reads S {d} : d = Sub a b -> related S (val d) 0 <-> related S x y.
  Proof. intros ->; both; each_sign; simpl; lra. Qed.

  Lemma Cond_is S test {P} : (related S (val test) 0 <-> P) -> val (Cond S test a b) = when P x y.
  Proof. both; intro; destruct (classic P); [rewrite !when_true | rewrite !when_false]; tauto. Qed.
End Values.

Lemma values_are f g : (forall j, val (f j) = g (val j)) -> values f = g.
Proof. intro E; extensionality x; apply E. Qed.

Section Binders.
  Context {low high : term} {l h : R} (L : val low = l) (H : val high = h).

  Lemma Sum_is f g : (forall j, val (f j) = g (val j)) -> val (Sum low high f) = sum l h g.
  Proof. intros <-%values_are; now subst. Qed.

  Lemma Prod_is f g : (forall j, val (f j) = g (val j)) -> val (Prod low high f) = product l h g.
  Proof. intros <-%values_are; now subst. Qed.

  Lemma Greatest_is test t f g : (forall j, val (test j) = t (val j)) ->
    (forall j, val (f j) = g (val j)) -> val (Greatest low high test f) = maximum_where l h t g.
  Proof. intros <-%values_are <-%values_are; now subst. Qed.

  Lemma Diff_is f g : (forall j, val (f j) = g (val j)) -> val (Diff low f) = derivative g l.
  Proof. intros <-%values_are; now subst. Qed.

  Lemma Top_is A B : (forall j k, val (A j k) = B (val j) (val k)) ->
    val (Top high A) = top_eigenvalue h B.
  Proof. intro E; subst; simpl; f_equal; extensionality j; apply values_are, E. Qed.

  Lemma between {t} : compares t GE low -> compares t LE high -> l <= val t <= h.
  Proof. plainly. Qed.

  Lemma All_reads P (Q : R -> Prop) : defined low -> defined high ->
    All low high (fun j => P j <-> Q (val j)) -> All low high P <-> forall j, range l h j -> Q j.
  Proof.
    subst; intros DL DH E; split; intros A j W; [| apply E, A, W; auto].
    now apply (E (real j)), A.
  Qed.

  Lemma Any_reads P (Q : R -> Prop) : defined low -> defined high ->
    All low high (fun j => P j <-> Q (val j)) -> Any low high P <-> exists j, range l h j /\ Q j.
  Proof.
    subst; intros DL DH E; split; intros (j & W & A).
    - exists (val j); split; [apply W | now apply E].
    - exists (real j); split; [easy | now apply E].
  Qed.
End Binders.

(** * Formulas, and where terms are defined *)

Section Logic.
  Context {A B P Q : Prop}.
  Lemma true_reads : A -> A <-> True. Proof. tauto. Qed.
  Lemma and_reads : (A <-> P) -> (B <-> Q) -> A /\ B <-> P /\ Q. Proof. tauto. Qed.
  Lemma or_reads : (A <-> P) -> (B <-> Q) -> A \/ B <-> P \/ Q. Proof. tauto. Qed.
  Lemma implies_reads : (A <-> P) -> (A -> B <-> Q) -> (A -> B) <-> (P -> Q). Proof. tauto. Qed.
  Lemma needs_reads : (B -> A) -> (A <-> P) -> (A -> B <-> Q) -> B <-> P /\ Q. Proof. tauto. Qed.
  Lemma same_reads : (A -> B) -> (B -> A) -> (B <-> P) -> A <-> P. Proof. tauto. Qed.
  Lemma without_first : (A <-> True /\ P) -> A <-> P. Proof. tauto. Qed.
  Lemma without_last : (A <-> P /\ True) -> A <-> P. Proof. tauto. Qed.
  Lemma without_condition : (A <-> (P -> True)) -> A <-> True. Proof. tauto. Qed.
  Lemma without_range {l h} : (A <-> forall j, range l h j -> True) -> A <-> True.
  Proof. firstorder. Qed.
End Logic.

Lemma fact_reads {t} S {P Q} : (defined t <-> P) -> (related S (val t) 0 <-> Q) -> fact t S <-> P /\ Q.
Proof. unfold fact; tauto. Qed.

Lemma has_plainly S {t x} : val t = x -> related S x 0 -> has t S.
Proof. now intros <- H _. Qed.

Lemma Power_reads {a b x y} : val a = x -> val b = y -> defined a -> defined b ->
  defined (Power a b) <-> power_defined x y.
Proof. intros <- <-; simpl; tauto. Qed.

Lemma Asin_reads {a x} : val a = x -> defined a -> defined (Asin a) <-> -1 <= x <= 1.
Proof. intros <-; simpl; tauto. Qed.

Lemma Cond_reads S {test} a b {P} : defined test ->
  ((fact test S -> defined a) /\ (fact test (complement S) -> defined b) <-> P) ->
  defined (Cond S test a b) <-> P.
Proof. simpl; tauto. Qed.

Lemma Fold_reads op unit {low high} f {P} : defined low -> defined high ->
  (All low high (fun j => defined (f j)) <-> P) -> defined (Fold op unit low high f) <-> P.
Proof. simpl; tauto. Qed.

Lemma Greatest_reads low high test f {P} :
  (All low high (fun j => defined (test j) /\ (fact (test j) GT -> defined (f j)))
   /\ Any low high (fun j => fact (test j) GT) <-> P) -> defined (Greatest low high test f) <-> P.
Proof. easy. Qed.

Lemma Top_reads {n} A {P} : is_size n ->
  (All Zero n (fun j => All Zero n (fun k => defined (A j k))) <-> P) -> defined (Top n A) <-> P.
Proof. simpl; tauto. Qed.

Lemma Diff_reads {a x} f g (Q : R -> Prop) : val a = x -> defined a ->
  (forall t, val (f t) = g (val t)) -> (forall t, defined t -> defined (f t) <-> Q (val t)) ->
  defined (Diff a f) <-> near x Q /\ differentiable g x.
Proof.
  intros <- D <-%values_are E; simpl; unfold near.
  assert (F : forall y, defined (f (real y)) <-> Q y) by (intro; now apply E).
  setoid_rewrite F; tauto.
Qed.

Lemma near_true {A P : Prop} {x} : (A <-> near x (fun _ => True) /\ P) -> A <-> P.
Proof. assert (near x (fun _ => True)) by (exists 1; auto with real); tauto. Qed.

(** * The error function, for Interval: a polynomial and a small rest *)

Fixpoint horner (l : list R) t := match l with [] => 0 | a :: l => a + t * horner l t end.
Fixpoint horner_slope l t := match l with [] => 0 | _ :: l => horner l t + t * horner_slope l t end.
Definition erf_rest l c x := erf x - horner l (x - c).

Lemma erf_is l c {a x} : val a = x -> val (App erf a) = horner l (x - c) + erf_rest l c (val a).
Proof. intros <-; unfold erf_rest; simpl; ring. Qed.

Lemma horner_derivative l c x : derivable_pt_lim (fun x => horner l (x - c)) x (horner_slope l (x - c)).
Proof.
  induction l as [| a l IH]; simpl; [apply derivable_pt_lim_const |].
  replace (horner l _ + _) with (0 + ((1 - 0) * horner l (x - c) + (x - c) * horner_slope l (x - c))) by ring.
  pose proof (derivable_pt_lim_minus _ _ x _ _ (derivable_pt_lim_id x) (derivable_pt_lim_const c x)) as S.
  exact (derivable_pt_lim_plus _ _ x _ _ (derivable_pt_lim_const a x) (derivable_pt_lim_mult _ _ x _ _ S IH)).
Qed.

Lemma erf_near l c low high e d bound :
  Rabs (erf c - horner l (c - c)) <= e ->
  (forall x, low <= x <= high -> Rabs (2 / sqrt PI * exp (- x ^ 2) - horner_slope l (x - c)) <= d) ->
  low <= c <= high /\ e + d * (high - low) <= bound ->
  forall x, low <= x <= high -> - bound <= erf_rest l c x <= bound.
Proof.
  intros E D [C B] x X; fold (erf_rest l c c) in E.
  destruct (MVT_abs (erf_rest l c) _ c x (fun t _ =>
    derivable_pt_lim_minus _ _ _ _ _ (erf_slope t) (horner_derivative l c t))) as (t & M & T).
  assert (Slope := D t ltac:(unfold Rmin, Rmax in T; destruct Rle_dec; lra)).
  assert (Step : Rabs (x - c) <= high - low) by (apply Rabs_le; lra).
  pose proof (Rmult_le_compat _ _ _ _ (Rabs_pos _) (Rabs_pos _) Slope Step) as P; rewrite <- M in P.
  clear - E B P; unfold Rabs in *; repeat destruct Rcase_abs; lra.
Qed.

(** * Values for variables *)

Lemma index_of {n x j} : val n = x -> defined n -> defined j -> range 0 x (val j) -> within Zero n j.
Proof. intros <-; plainly. Qed.

Lemma range_of {n x j} : val n = x -> within Zero n j -> range 0 x (val j).
Proof. intros <-; plainly. Qed.

(** An array that is read as the function f, wherever f is defined. *)
Definition reads_vector x f := forall j, defined j -> defined (f j) -> Entry x j = f j.
Definition reads_matrix A (f : term -> term -> term) :=
  forall j k, defined j -> defined k -> defined (f j k) -> Entry2 A j k = f j k.

Lemma with_vector (P : Prop) f : (forall x, reads_vector x f -> P) -> P.
Proof.
  intro H; apply (H (values f)); intros j J F; apply agree_eq; repeat split; auto.
  simpl; unfold values; now rewrite real_val.
Qed.

Lemma with_matrix (P : Prop) f : (forall A, reads_matrix A f -> P) -> P.
Proof.
  intro H; apply (H (fun j => values (f (real j)))); intros j k J K F; apply agree_eq.
  repeat split; auto; simpl; unfold values; now rewrite !real_val.
Qed.

Lemma equal_in {A} (f : term -> A) {a b} : agree a b -> f a = f b.
Proof. now intros ->%agree_eq. Qed.

Lemma agree_by {a b c} : a = b -> agree b c -> agree a c.
Proof. now intros ->. Qed.

Lemma undefined_by {a b} : a = b -> ~ defined b -> ~ defined a.
Proof. now intros ->. Qed.

Lemma fact_agree {a b S} : agree a b -> fact b S -> fact a S.
Proof. now intros ->%agree_eq. Qed.

Lemma within_agree {low high l h j} : agree low l -> agree high h -> within l h j -> within low high j.
Proof. now intros ->%agree_eq ->%agree_eq. Qed.

Lemma equal_formula {A B : Prop} : A = B -> A -> B.
Proof. now intros ->. Qed.
