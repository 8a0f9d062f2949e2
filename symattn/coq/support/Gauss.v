(** The error function: its slope, and its limit, which is the Gaussian integral. *)

Require Import Lra Symattn.Textbook.
From Coquelicot Require Import Coquelicot.

Definition bell t := exp (- t ^ 2).
Definition area x := RInt bell 0 x.

Lemma sqrt_PI_positive : 0 < sqrt PI.
Proof. apply sqrt_lt_R0, PI_RGT_0. Qed.

Lemma bell_continuous t : continuous bell t.
Proof. apply (ex_derive_continuous bell); unfold bell; now auto_derive. Qed.

Lemma bell_integrable a b : ex_RInt bell a b.
Proof. apply (ex_RInt_continuous bell); intros; apply bell_continuous. Qed.

Lemma area_slope x : is_derive area x (bell x).
Proof.
  apply (is_derive_RInt bell area 0); [| apply bell_continuous].
  apply filter_forall; intro; apply (RInt_correct bell), bell_integrable.
Qed.

Lemma area_0 : area 0 = 0.
Proof. apply (RInt_point 0 bell). Qed.

Lemma erf_area x : erf x = 2 / sqrt PI * area x.
Proof. reflexivity. Qed.

Lemma erf_slope x : derivable_pt_lim erf x (2 / sqrt PI * exp (- x ^ 2)).
Proof. apply is_derive_Reals, (is_derive_scal area), area_slope. Qed.

Lemma erf_0 : erf 0 = 0.
Proof. rewrite erf_area, area_0; ring. Qed.

Lemma increases f f' a b : a < b -> (forall x, a <= x <= b -> derivable_pt_lim f x (f' x)) ->
  (forall x, a < x < b -> 0 < f' x) -> f a < f b.
Proof. intros L D P; destruct (MVT_cor2 f f' a b L D) as (c & E & C%P); nra. Qed.

Lemma erf_increasing x y : x < y -> erf x < erf y.
Proof.
  intro L; apply (increases erf _ x y L (fun t _ => erf_slope t)); intros.
  apply Rmult_lt_0_compat, exp_pos; apply Rdiv_lt_0_compat, sqrt_PI_positive; lra.
Qed.

Lemma is_constant (f : R -> R) x : (forall t, is_derive f t 0) -> f x = f 0.
Proof.
  intro D; destruct (MVT_gen f 0 x (fun _ => 0)) as (c & _ & E); [auto | | lra].
  intros; apply continuity_pt_filterlim, (ex_derive_continuous f); eexists; apply D.
Qed.

Lemma erf_odd x : erf (- x) = - erf x.
Proof.
  enough (E : area (- x) + area x = area (- 0) + area 0)
    by (rewrite Ropp_0, area_0 in E; rewrite !erf_area; nra).
  apply (is_constant (fun x => area (- x) + area x)); intro t.
  auto_derive; [repeat split; eexists; apply area_slope |].
  rewrite !(is_derive_unique _ _ _ (area_slope _)); unfold bell.
  replace ((- t) ^ 2) with (t ^ 2); ring.
Qed.

(** The square of the area and this remainder have opposite slopes, so their sum stays pi/4. *)
Definition fading x t := exp (- x ^ 2 * (1 + t ^ 2)) / (1 + t ^ 2).
Definition remainder x := RInt (fading x) 0 1.

Lemma fading_continuous x t : continuous (fading x) t.
Proof. apply (ex_derive_continuous (fading x)); unfold fading; auto_derive; nra. Qed.

Lemma fading_integrable x : ex_RInt (fading x) 0 1.
Proof. apply (ex_RInt_continuous (fading x)); intros; apply fading_continuous. Qed.

Lemma fading_slope x t : is_derive (fun u => fading u t) x (-2 * bell x * (x * bell (x * t))).
Proof.
  unfold fading, bell; auto_derive; [easy |].
  replace (- (x * (x * 1)) * _) with (- x ^ 2 + - (x * t) ^ 2) by ring.
  rewrite exp_plus; field; nra.
Qed.

Lemma remainder_slope x : is_derive remainder x (-2 * bell x * area x).
Proof.
  replace (-2 * bell x * area x) with (RInt (fun t => Derive (fun u => fading u t) x) 0 1).
  - apply is_derive_RInt_param.
    + apply filter_forall; intros; eexists; apply fading_slope.
    + intros t _; apply (continuity_2d_pt_ext (fun u v => -2 * bell u * (u * bell (u * v)))).
      { intros; symmetry; apply is_derive_unique, fading_slope. }
      repeat first [ apply continuity_2d_pt_const | apply continuity_2d_pt_id1
                   | apply continuity_2d_pt_id2 | apply continuity_2d_pt_mult
                   | apply (continuity_1d_2d_pt_comp bell);
                     [apply continuity_pt_filterlim, bell_continuous |] ].
    + apply filter_forall, fading_integrable.
  - apply is_RInt_unique.
    apply (is_RInt_ext (fun t => scal (-2 * bell x) (scal x (bell (x * t + 0))))).
    { intros; rewrite Rplus_0_r; symmetry; apply is_derive_unique, fading_slope. }
    apply (is_RInt_scal (fun t => scal x (bell (x * t + 0)))), (is_RInt_comp_lin bell).
    rewrite Rmult_0_r, Rmult_1_r, !Rplus_0_r.
    apply (RInt_correct bell), bell_integrable.
Qed.

Lemma remainder_0 : remainder 0 = PI / 4.
Proof.
  replace (PI / 4) with (atan 1 - atan 0) by (rewrite atan_1, atan_0; ring).
  apply is_RInt_unique, (is_RInt_derive atan); intros t _; [| apply fading_continuous].
  replace (fading 0 t) with (/ (1 + t ^ 2)); [apply is_derive_Reals, derivable_pt_lim_atan |].
  unfold fading; replace (- 0 ^ 2 * _) with 0 by ring; rewrite exp_0; field; nra.
Qed.

Lemma area_squared x : area x ^ 2 + remainder x = PI / 4.
Proof.
  rewrite (is_constant (fun x => area x ^ 2 + remainder x)); [rewrite area_0, remainder_0; ring |].
  intro t; auto_derive; [repeat split; eexists; auto using area_slope, remainder_slope |].
  rewrite (is_derive_unique _ _ _ (area_slope _)), (is_derive_unique _ _ _ (remainder_slope _)).
  ring.
Qed.

Lemma remainder_bounds x : 0 < remainder x <= bell x.
Proof.
  split.
  - apply RInt_gt_0; [lra | | intros; apply fading_continuous].
    intros; apply Rdiv_lt_0_compat; [apply exp_pos | nra].
  - replace (bell x) with (RInt (fun _ => bell x) 0 1)
      by (rewrite RInt_const; unfold scal; simpl; unfold mult; simpl; ring).
    apply RInt_le; [lra | apply fading_integrable | apply ex_RInt_const |].
    intros t _; apply Rle_div_l; [nra |]; unfold bell; pose proof (exp_pos (- x ^ 2)).
    apply Rle_trans with (exp (- x ^ 2)); [| nra].
    apply Rnot_lt_le; intros L%exp_lt_inv; nra.
Qed.

Lemma erf_squared x : 0 < 1 - erf x ^ 2 <= 4 / PI * bell x.
Proof.
  pose proof PI_RGT_0; pose proof sqrt_PI_positive; pose proof (remainder_bounds x).
  assert (0 < 4 / PI) by (apply Rdiv_lt_0_compat; lra).
  replace (1 - erf x ^ 2) with (4 / PI * remainder x); [nra |].
  replace (remainder x) with (PI / 4 - area x ^ 2) by (rewrite <- (area_squared x); ring).
  rewrite erf_area; rewrite <- (sqrt_sqrt PI) at 1 2 by lra; field; lra.
Qed.

Lemma erf_less_than_1 x : erf x < 1.
Proof. pose proof (erf_squared x); nra. Qed.

(** The gap between the two sides falls, and far out it is above any negative number. *)
Lemma erf_tail_bound x : 0 < x -> 1 - erf x < bell x / (x * sqrt PI).
Proof.
  pose proof sqrt_PI_positive as Root; pose proof PI2_1; intro X.
  set (gap t := bell t / (t * sqrt PI) - 1 + erf t).
  assert (Falls : forall a b, 0 < a < b -> - gap a < - gap b).
  { intros a b L; apply (increases (fun t => - gap t) (fun t => bell t / (t ^ 2 * sqrt PI))); [lra | |].
    - intros t T; pose proof (proj2 (is_derive_Reals _ _ _) (erf_slope t)) as D.
      apply is_derive_Reals; unfold gap, bell; auto_derive; [repeat split; [nra | eexists; apply D] |].
      rewrite (is_derive_unique (fun x : R => erf x) _ _ D); simpl; field; lra.
    - intros; apply Rdiv_lt_0_compat; [apply exp_pos | apply Rmult_lt_0_compat; nra]. }
  assert (Far : forall t, 1 < t -> - gap t * t < 2).
  { intros t T; pose proof (erf_squared t); pose proof (erf_increasing 0 t); rewrite erf_0 in *.
    assert (0 < bell t) by apply exp_pos.
    assert (0 < bell t / (t * sqrt PI)) by (apply Rdiv_lt_0_compat; nra).
    assert (4 / PI < 2) by (apply Rlt_div_l; lra).
    assert (bell t * exp (t ^ 2) = 1) by (unfold bell; rewrite <- exp_plus, <- exp_0; f_equal; ring).
    assert (t < exp (t ^ 2)) by (pose proof (exp_ineq1_le (t ^ 2)); nra).
    assert (1 - erf t < 2 * bell t) by nra; assert (- gap t < 2 * bell t) by (unfold gap; lra); nra. }
  enough (0 < gap x) by (unfold gap in *; lra); apply Rnot_le_lt; intro N.
  pose proof (Falls x (x + 1) ltac:(lra)); set (e := - gap (x + 1)) in *.
  assert (0 < 2 / e) by (apply Rdiv_lt_0_compat; lra); assert (e * (2 / e) = 2) by (field; lra).
  pose proof (Falls (x + 1) (x + 1 + 2 / e) ltac:(lra)) as F; fold e in F.
  specialize (Far (x + 1 + 2 / e) ltac:(lra)); nra.
Qed.
