(** The steps of the normal form for each real function, and the kernel's axioms about them. *)

Require Export Symattn.Signs.

Notation Exp := (App exp).
Notation Abs := (App Rabs).
Notation Sin := (App sin).
Notation Cos := (App cos).
Notation Floor := (App floor).
Notation Sqrt a := (Power a (Num (1 # 2))).

Lemma Q2R_half : Q2R (1 # 2) = 1 / 2.
Proof. reflexivity. Qed.

(** * Exponentials and logarithms *)

Lemma exp_zero : refines (Exp Zero) One.
Proof. expose; now rewrite exp_0. Qed.

Lemma exp_sum a b : refines (Exp (Add a b)) (Mul (Exp a) (Exp b)).
Proof. expose; rewrite exp_plus; tauto. Qed.

Lemma exp_log c a : refines (Exp (Mul c (Log a))) (Power a c).
Proof. expose; unfold power_defined; intuition; now rewrite power_positive. Qed.

Lemma exp_power a c : refines (Power (Exp a) c) (Exp (Mul c a)).
Proof. expose; rewrite power_positive, ln_exp by apply exp_pos; tauto. Qed.

Lemma log_exp a : refines (Log (Exp a)) a.
Proof. expose; rewrite ln_exp; tauto. Qed.

Lemma log_one : refines (Log One) Zero.
Proof. expose; now rewrite ln_1. Qed.

Lemma Rabs_above_0 x : Rabs x > 0 <-> x <> 0.
Proof. unfold Rabs; destruct Rcase_abs; lra. Qed.

Lemma log_product a b : refines (Log (Abs (Mul a b))) (Add (Log (Abs a)) (Log (Abs b))).
Proof.
  expose; intros [[] P]; destruct (Rmult_neq_0_reg _ _ (proj1 (Rabs_above_0 _) P)) as [A B].
  apply Rabs_above_0 in A, B; repeat split; auto; now rewrite Rabs_mult, ln_mult.
Qed.

Lemma log_power a k : fact k NE -> refines (Log (Abs (Power a k))) (Mul k (Log (Abs a))).
Proof.
  expose; intros [_ K] [(A & B & D) P]; assert (Rabs (val a) > 0).
  { apply Rabs_above_0; intro Z; rewrite Z, power_of_0, Rabs_R0 in P; lra. }
  repeat split; auto; now rewrite power_abs, power_positive, ln_exp.
Qed.

(** * Powers and roots *)

Lemma Power_Pow a n : Power a (Num (Z.of_N n # 1)) = Pow a n.
Proof.
  apply term_eq; expose.
  - assert (0 <= IZR (Z.of_N n)) by (apply IZR_le; lia); unfold power_defined.
    destruct (Rtotal_order (val a) 0); intuition.
  - now rewrite power_integer, pow_powerRZ, N_nat_Z.
Qed.

Lemma Power_Inv a n : Power a (Num (Zneg n # 1)) = Pow (Inv a) (Npos n).
Proof.
  apply term_eq; expose; [| now rewrite power_integer, pow_inv].
  assert (IZR (Zneg n) < 0) by now apply IZR_lt.
  unfold power_defined; destruct (Rtotal_order (val a) 0); intuition (auto; lra).
Qed.

Lemma Power_minus_1 a : Power a (Num (-1 # 1)) = Inv a.
Proof. rewrite Power_Inv; apply term_eq; simpl; [easy | ring]. Qed.

Lemma Power_reciprocal a n : refines (Power a (Num (Zneg n # 1))) (Inv (Pow a (Npos n))).
Proof. rewrite Power_Inv; expose; rewrite pow_inv; pose proof (pow_nonzero (val a) (Pos.to_nat n)); tauto. Qed.

Lemma power_defined_nonnegative x y : 0 <= x -> power_defined x y <-> (x = 0 -> 0 <= y).
Proof. unfold power_defined; intuition lra. Qed.

Lemma root_of_power {a} r q s : fact a GE -> Qeq_bool (r * q) s = true ->
  refines (Power (Power a (Num r)) (Num q)) (Power a (Num s)).
Proof.
  expose; intros [D P%Rge_le] <-%Qeq_bool_eq%Qeq_eqR H; rewrite Q2R_mult, power_power by easy.
  split; [easy | repeat split; auto]; destruct H as ((_ & _ & R) & _ & Q).
  rewrite power_defined_nonnegative in * by auto using power_nonnegative; intro Z; rewrite Z in *.
  destruct (Req_dec (Q2R r) 0) as [-> | N]; [lra |].
  apply Rmult_le_pos; auto using power_of_0.
Qed.

Lemma root_of_product a b e :
  refines (Power (Abs (Mul a b)) e) (Mul (Power (Abs a) e) (Power (Abs b) e)).
Proof.
  expose; rewrite !power_defined_nonnegative, Rabs_mult, power_mult by apply Rabs_pos.
  intuition; match goal with Z : Rabs _ = 0, H : _ -> 0 <= _ |- _ => apply H; rewrite Z; ring end.
Qed.

Lemma root_of_one e : refines (Power One e) One.
Proof. expose; now rewrite power_of_1. Qed.

Lemma abs_power a k : refines (Abs (Power a k)) (Power (Abs a) k).
Proof.
  expose; intros (A & K & D); rewrite (power_abs _ _ D), (power_defined_nonnegative _ _ (Rabs_pos _)).
  repeat split; auto; unfold power_defined, Rabs in *; destruct Rcase_abs; intuition lra.
Qed.

Lemma abs_above {a} : fact a GE -> agree (Abs a) a.
Proof. expose; intuition auto using Rabs_right. Qed.

Lemma abs_below {a} : fact a LE -> agree (Abs a) (Neg a).
Proof. expose; intros []; rewrite Rabs_left1; intuition lra. Qed.

Lemma abs_squared a : refines (Pow (Abs a) 2) (Pow a 2).
Proof. expose; unfold Rabs; destruct Rcase_abs; intuition lra. Qed.

Lemma power_above {a} b : fact a GT -> refines (Power a b) (Exp (Mul b (Log a))).
Proof. expose; intros []; rewrite power_positive; tauto. Qed.

Lemma power_at_zero {a b} : fact a EQ -> fact b GT -> agree (Power a b) Zero.
Proof. expose; unfold power_defined; intros [? ->] []; rewrite power_of_0; intuition lra. Qed.

Lemma cos_multiple_of_PI k : cos (PI * IZR k) = powerRZ (-1) k.
Proof.
  assert (N : forall n, cos (PI * INR n) = (-1) ^ n).
  { induction n as [| n IH]; [simpl; now rewrite Rmult_0_r, cos_0 |].
    rewrite S_INR, Rmult_plus_distr_l, Rmult_1_r, neg_cos, IH; simpl; ring. }
  destruct k as [| p | p]; simpl; [apply (N O) | now rewrite <- N, INR_IZR_INZ, positive_nat_Z |].
  rewrite <- pow_inv; replace (/ -1) with (-1) by field.
  rewrite <- N, INR_IZR_INZ, positive_nat_Z, <- cos_neg, Ropp_mult_distr_r, <- opp_IZR; easy.
Qed.

Lemma power_below {a k b} : fact a LT -> is_integer k -> agree (Neg a) b ->
  agree (Power a k) (Mul (Cos (Mul Pi k)) (Exp (Mul k (Log b)))).
Proof.
  intros A K <-%agree_eq; revert A K; expose; unfold power_defined; intros [] [? [z ->]]; repeat split; auto; try lra.
  rewrite cos_multiple_of_PI, <- power_positive, !power_integer, <- powerRZ_mult by lra.
  f_equal; ring.
Qed.

Lemma power_domain {a b} : defined (Power a b) -> fact a LT -> is_integer b.
Proof. expose; unfold power_defined; intuition lra. Qed.

Lemma power_domain_at_zero {a b} : defined (Power a b) -> fact a EQ -> fact b GE.
Proof. expose; unfold power_defined; intuition lra. Qed.

(** * Conditionals *)

Lemma Given_first a b : refines (Given a b) a.
Proof. plainly. Qed.

Lemma Cond_then {S test} a b : fact test S -> Cond S test a b = a.
Proof.
  intros []; apply term_eq; expose; [rewrite related_complement; tauto | now apply when_true].
Qed.

Lemma Cond_else S {test} a b : fact test (complement S) -> Cond S test a b = b.
Proof.
  intros [D H%related_complement]; apply term_eq; expose;
    [rewrite related_complement; tauto | now apply when_false].
Qed.

Lemma indicator_squared S test : refines (Pow (Cond S test One Zero) 2) (Cond S test One Zero).
Proof.
  intro; repeat (split; auto); expose; unfold when; destruct ClassicalDedekindReals.sig_not_dec; ring.
Qed.

(** * Integers *)

Lemma floor_below {a} : defined a -> compares a GE (Floor a).
Proof. pose proof (floor_bounds (val a)); plainly. Qed.

Lemma floor_above {a} : defined a -> compares (Add (Floor a) One) GT a.
Proof. pose proof (floor_bounds (val a)); plainly. Qed.

Lemma floor_shifted {k} a : whole k -> refines (Floor (Add k a)) (Add k (Floor a)).
Proof.
  pose proof (floor_bounds (val a)); expose; intuition.
  apply floor_unique; [unfold floor; auto | lra].
Qed.

Lemma floor_between {k a} : whole k -> compares a GE k -> compares (Add k One) GT a ->
  agree (Floor a) k.
Proof. expose; intuition; apply floor_unique; auto; lra. Qed.

Lemma integer_floor {k} : is_integer k -> compares k EQ (Floor k).
Proof. expose; intuition; symmetry; apply floor_unique; auto; lra. Qed.

Lemma integer_gap {k} : whole k -> fact k GT -> compares k GE One.
Proof. pose proof (integer_step 0 (val k) (integer_IZR _)); plainly. Qed.

(** * Odd functions *)

Lemma minus_one_times x : -1 * x = - x.
Proof. ring. Qed.

Ltac by_rewriting law := expose; rewrite ?minus_one_times, law; intuition lra.

Lemma atan_neg a : refines (App atan (Neg a)) (Neg (App atan a)). Proof. by_rewriting atan_opp. Qed.
Lemma asin_neg a : refines (Asin (Neg a)) (Neg (Asin a)). Proof. by_rewriting asin_opp. Qed.
Lemma erf_neg a : refines (App erf (Neg a)) (Neg (App erf a)). Proof. by_rewriting erf_odd. Qed.
Lemma atan_zero : refines (App atan Zero) Zero. Proof. by_rewriting atan_0. Qed.
Lemma asin_zero : refines (Asin Zero) Zero. Proof. by_rewriting asin_0. Qed.
Lemma erf_zero : refines (App erf Zero) Zero. Proof. by_rewriting erf_0. Qed.

Notation Part n := (Mul Pi (Inv (Num (n # 1)))).

Lemma atan_value n : (3 <=? n)%Z = true ->
  refines (App atan (Mul (Sin (Part n)) (Inv (Cos (Part n))))) (Part n).
Proof.
  intros H%Z.leb_le%IZR_le; pose proof PI_RGT_0; expose; intuition; apply (atan_tan (PI * / IZR n)).
  assert (0 < / IZR n <= / 3) by (split; [apply Rinv_0_lt_compat | apply Rinv_le_contravar]; lra); nra.
Qed.

Lemma asin_value n : (2 <=? n)%Z = true -> refines (Asin (Sin (Part n))) (Part n).
Proof.
  intros H%Z.leb_le%IZR_le; pose proof PI_RGT_0; expose; intuition; apply asin_sin.
  assert (0 < / IZR n <= / 2) by (split; [apply Rinv_0_lt_compat | apply Rinv_le_contravar]; lra); nra.
Qed.

Lemma erf_below_one {a} : defined a -> compares One GT (App erf a).
Proof. pose proof (erf_less_than_1 (val a)); plainly. Qed.

Lemma erf_tail {a} : fact a GT ->
  fact (Add (Add (Mul (Exp (Neg (Pow a 2))) (Inv (Mul a (Sqrt Pi)))) (Num (-1 # 1))) (App erf a)) GT.
Proof.
  intros [D P]; pose proof (erf_tail_bound _ P) as T; pose proof sqrt_PI_positive; pose proof PI_RGT_0.
  unfold bell in T; expose; unfold power_defined; rewrite Q2R_half, power_half, minus_one_times.
  intuition nra.
Qed.

(** * Angles *)

Lemma cos_sum a b : refines (Cos (Add a b)) (Sub (Mul (Cos a) (Cos b)) (Mul (Sin a) (Sin b))).
Proof. by_rewriting cos_plus. Qed.
Lemma sin_sum a b : refines (Sin (Add a b)) (Add (Mul (Sin a) (Cos b)) (Mul (Cos a) (Sin b))).
Proof. by_rewriting sin_plus. Qed.
Lemma cos_of_neg a : refines (Cos (Neg a)) (Cos a). Proof. by_rewriting cos_neg. Qed.
Lemma sin_of_neg a : refines (Sin (Neg a)) (Neg (Sin a)). Proof. by_rewriting sin_neg. Qed.
Lemma cos_zero : refines (Cos Zero) One. Proof. by_rewriting cos_0. Qed.
Lemma sin_zero : refines (Sin Zero) Zero. Proof. by_rewriting sin_0. Qed.

Lemma sin_squared a : refines (Pow (Sin a) 2) (Sub One (Pow (Cos a) 2)).
Proof. pose proof (sin2_cos2 (val a)); unfold Rsqr in *; plainly. Qed.

Ltac by_table law :=
  expose; unfold power_defined; rewrite ?Q2R_half, ?power_half; repeat split; try lra;
  generalize law; unfold Rdiv, Q2R; simpl; lra.

Lemma cos_PI_over_2 : refines (Cos (Part 2)) Zero. Proof. by_table cos_PI2. Qed.
Lemma sin_PI_over_2 : refines (Sin (Part 2)) One. Proof. by_table sin_PI2. Qed.
Lemma cos_PI_over_3 : refines (Cos (Part 3)) (Num (1 # 2)). Proof. by_table cos_PI3. Qed.
Lemma sin_PI_over_6 : refines (Sin (Part 6)) (Num (1 # 2)). Proof. by_table sin_PI6. Qed.

Notation HalfRoot n := (Mul (Sqrt (Num (n # 1))) (Num (1 # 2))).

Lemma sin_PI_over_3 : refines (Sin (Part 3)) (HalfRoot 3). Proof. by_table sin_PI3. Qed.
Lemma cos_PI_over_6 : refines (Cos (Part 6)) (HalfRoot 3). Proof. by_table cos_PI6. Qed.

Lemma half_root_2 : 1 / sqrt 2 = sqrt 2 / 2.
Proof. rewrite <- (sqrt_sqrt 2) at 3 by lra; field; apply sqrt2_neq_0. Qed.

Lemma cos_PI_over_4 : refines (Cos (Part 4)) (HalfRoot 2).
Proof. by_table (eq_trans cos_PI4 half_root_2). Qed.
Lemma sin_PI_over_4 : refines (Sin (Part 4)) (HalfRoot 2).
Proof. by_table (eq_trans sin_PI4 half_root_2). Qed.

Lemma sin_half_turns {k} : whole k -> refines (Sin (Mul Pi k)) Zero.
Proof.
  expose; intros W [_ D]; repeat split; auto; destruct (W D) as [z ->].
  apply sin_eq_0_1; exists z; ring.
Qed.

Lemma period x k : sin (x + PI * IZR (2 * k)) = sin x /\ cos (x + PI * IZR (2 * k)) = cos x.
Proof.
  assert (S : sin (PI * IZR k) = 0) by (apply sin_eq_0_1; exists k; ring).
  replace (PI * IZR (2 * k)) with (2 * (PI * IZR k)) by (rewrite mult_IZR; ring).
  rewrite sin_plus, cos_plus, sin_2a, cos_2a_sin, S; split; ring.
Qed.

Lemma sin_turned a k : refines (Sin a) (Sin (Add a (Mul Pi (Num (2 * k # 1))))).
Proof. destruct (period (val a) k); plainly. Qed.

Lemma cos_turned a k : refines (Cos a) (Cos (Add a (Mul Pi (Num (2 * k # 1))))).
Proof. destruct (period (val a) k); plainly. Qed.

Lemma sqrt_defined x : 0 <= x -> power_defined x (1 / 2).
Proof. unfold power_defined; lra. Qed.

Lemma cos_of_atan a : refines (Cos (App atan a)) (Inv (Sqrt (Add (Pow a 2) One))).
Proof.
  expose; rewrite Q2R_half, power_half, cos_atan; unfold Rsqr; intro.
  replace (val a * (val a * 1) + 1) with (1 + val a * val a) by ring.
  repeat split; auto; [apply sqrt_defined; nra | apply Rgt_not_eq, sqrt_lt_R0; nra | lra].
Qed.

Lemma sin_of_atan a : refines (Sin (App atan a)) (Mul a (Inv (Sqrt (Add (Pow a 2) One)))).
Proof.
  intro D; rewrite <- (agree_eq (cos_of_atan a D)); expose; rewrite cos_atan, sin_atan; intuition lra.
Qed.

Lemma cos_of_asin a : refines (Cos (Asin a)) (Sqrt (Sub One (Pow a 2))).
Proof.
  expose; intros []; rewrite Q2R_half, power_half, cos_asin by easy; unfold Rsqr.
  repeat split; try easy; [apply sqrt_defined; nra | f_equal; ring].
Qed.

Lemma sin_of_asin a : refines (Sin (Asin a)) a.
Proof. expose; intuition auto using sin_asin. Qed.
