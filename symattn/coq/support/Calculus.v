(** Slopes, continuity and the mean value rule. *)

Require Export Symattn.Functions Symattn.Sums.
From Coquelicot Require Coquelicot.

(** * Near a point *)

Lemma near_here {x} {P : R -> Prop} : near x P -> P x.
Proof. intros (r & R & H); apply H; now rewrite Rminus_eq_0, Rabs_R0. Qed.

Lemma near_both {x} {P Q : R -> Prop} : near x P -> near x Q -> near x (fun y => P y /\ Q y).
Proof.
  intros (r & R & H) (s & S & K); exists (Rmin r s); split; [now apply Rmin_pos |].
  intros y []%Rmin_Rgt_l; auto.
Qed.

Lemma near_weaken {x} {P Q : R -> Prop} : near x P -> (forall y, P y -> Q y) -> near x Q.
Proof. intros (r & R & H) I; exists r; auto. Qed.

Lemma near_always x (P : R -> Prop) : (forall y, P y) -> near x P.
Proof. exists 1; auto with real. Qed.

Lemma near_between a b x : a < x < b -> near x (fun y => a < y < b).
Proof.
  exists (Rmin (x - a) (b - x)); split; [apply Rmin_pos; lra |].
  intros y [?%Rabs_def2 ?%Rabs_def2]%Rmin_Rgt_l; lra.
Qed.

Lemma near_sign x : x <> 0 -> near x (same_sign x).
Proof.
  intros []%Rdichotomy; [apply (near_weaken (near_between (2 * x) 0 x ltac:(lra)))
    | apply (near_weaken (near_between 0 (2 * x) x ltac:(lra)))]; unfold same_sign; intros; lra.
Qed.

Lemma near_image {f x d} {P : R -> Prop} :
  derivable_pt_lim f x d -> near (f x) P -> near x (fun y => P (f y)).
Proof.
  intros D (r & R & H); destruct (derivable_continuous_pt f x (exist _ d D) r R) as (s & S & C).
  exists s; split; auto; intros y Y; apply H.
  destruct (Req_dec x y) as [-> |]; [now rewrite Rminus_eq_0, Rabs_R0 | now apply C].
Qed.

Lemma slope_near f {g x d} :
  near x (fun y => f y = g y) -> derivable_pt_lim f x d -> derivable_pt_lim g x d.
Proof.
  intros (r & R & H); apply (derivable_pt_lim_locally_ext f g x (x - r) (x + r)); [lra |].
  intros; apply H, Rabs_def1; lra.
Qed.

Lemma slope_equal {f x d e} : derivable_pt_lim f x d -> d = e -> derivable_pt_lim f x e.
Proof. now intros D <-. Qed.

(** * Slopes *)

(** f is defined near t, and has the slope d there. *)
Definition derives (f : term -> term) t d :=
  defined t /\ defined d /\ near (val t) (fun x => defined (f (real x)))
  /\ derivable_pt_lim (values f) (val t) (val d).

Lemma derives_at {f t d} : derives f t d -> values f (val t) = val (f t).
Proof. intros [T _]; unfold values; now rewrite real_val. Qed.

Lemma derives_slope {f t d} : derives f t d -> defined d.
Proof. now intros (_ & D & _). Qed.

Lemma derives_constant {t c} : defined t -> defined c -> derives (fun _ => c) t Zero.
Proof.
  repeat split; auto using near_always; simpl; rewrite Q2R_integer; apply derivable_pt_lim_const.
Qed.

Lemma derives_itself {t} : defined t -> derives (fun x => x) t One.
Proof.
  repeat split; auto; [now apply near_always | simpl; rewrite Q2R_integer; apply derivable_pt_lim_id].
Qed.

Lemma derives_near f g {t d} e : derives f t d -> defined e -> val d = val e ->
  near (val t) (fun x => refines (f (real x)) (g (real x))) -> derives g t e.
Proof.
  intros (T & _ & N & D) E V R; pose proof (near_both N R) as B; repeat split; auto.
  - apply (near_weaken B); plainly.
  - rewrite <- V; refine (slope_near _ (near_weaken B _) D); unfold values; plainly.
Qed.

Lemma derives_as {f t d} e : derives f t d -> defined e -> val d = val e -> derives f t e.
Proof. intros (T & _ & N & D) E V; repeat split; auto; now rewrite <- V. Qed.

Lemma derives_agree {f t d e} : derives f t d -> agree d e -> derives f t e.
Proof. now intros D <-%agree_eq. Qed.

Section Two.
  Context {f g : term -> term} {t d e : term} (F : derives f t d) (G : derives g t e).

  Lemma Add_derives : derives (fun x => Add (f x) (g x)) t (Add d e).
  Proof.
    destruct F as (T & D & N & A), G as (_ & E & M & B); repeat split; auto;
      [apply (near_both N M) | apply (derivable_pt_lim_plus _ _ _ _ _ A B)].
  Qed.

  Lemma Mul_derives : derives (fun x => Mul (f x) (g x)) t (Add (Mul d (g t)) (Mul (f t) e)).
  Proof.
    pose proof F as (T & D & N & A); pose proof G as (_ & E & M & B).
    pose proof (near_here (near_both N M)) as H; simpl in H; rewrite real_val in H by easy.
    repeat split; try easy; [apply (near_both N M) |]; simpl.
    rewrite <- (derives_at F), <- (derives_at G); apply (derivable_pt_lim_mult _ _ _ _ _ A B).
  Qed.

  Lemma Given_derives : derives (fun x => Given (f x) (g x)) t (Given d e).
  Proof.
    destruct F as (T & D & N & A), G as (_ & E & M & _); repeat split; auto; apply (near_both N M).
  Qed.
End Two.

Section OneMoves.
  Context {f : term -> term} {t d c : term} (F : derives f t d) (C : defined c).
  Let fixed := derives_constant (proj1 F) C.
  Let slope := derives_slope F.

  Lemma Add_derives_1 : derives (fun x => Add (f x) c) t d.
  Proof. apply (derives_as _ (Add_derives F fixed)); plainly. Qed.
  Lemma Add_derives_2 : derives (fun x => Add c (f x)) t d.
  Proof. apply (derives_as _ (Add_derives fixed F)); plainly. Qed.
  Lemma Mul_derives_1 : derives (fun x => Mul (f x) c) t (Mul d c).
  Proof. apply (derives_as _ (Mul_derives F fixed)); plainly. Qed.
  Lemma Mul_derives_2 : derives (fun x => Mul c (f x)) t (Mul c d).
  Proof. apply (derives_as _ (Mul_derives fixed F)); plainly. Qed.
End OneMoves.

Section Chain.
  Context {f : term -> term} {t d : term} (F : derives f t d).
  Local Notation u := (f t).

  (** An operator that is the real function h around u. *)
  Lemma chain (Op : term -> term) h l e : derivable_pt_lim h (val u) l ->
    near (val u) (fun y => defined (Op (real y)) /\ val (Op (real y)) = h y) ->
    val e = l * val d -> defined e -> derives (fun x => Op (f x)) t e.
  Proof.
    rewrite <- (derives_at F); destruct F as (T & _ & N & D); intros H M V E.
    assert (B : near (val t) (fun x => defined (Op (f (real x)))
                                       /\ val (Op (f (real x))) = h (values f x))).
    { apply (near_weaken (near_both N (near_image D M))); intros x [X K].
      unfold values in K at 1 2; now rewrite real_val in K. }
    repeat split; auto; [now apply (near_weaken B) |]; rewrite V.
    refine (slope_near _ (near_weaken B _) (derivable_pt_lim_comp _ _ _ _ _ D H)); now intros x [].
  Qed.

  Local Notation follows Op e := (defined e -> derives (fun x => Op (f x)) t e).
  Local Ltac smooth Op law :=
    refine (chain Op _ _ _ (law (val u)) _ _); [now apply near_always | expose].

  Lemma exp_derives : follows Exp (Mul (Exp u) d).
  Proof. smooth (App exp) derivable_pt_lim_exp; easy. Qed.
  Lemma sin_derives : follows Sin (Mul (Cos u) d).
  Proof. smooth (App sin) derivable_pt_lim_sin; easy. Qed.
  Lemma cos_derives : follows Cos (Mul (Neg (Sin u)) d).
  Proof. smooth (App cos) derivable_pt_lim_cos; ring. Qed.
  Lemma atan_derives : follows (App atan) (Mul (Inv (Add (Pow u 2) One)) d).
  Proof. smooth (App atan) derivable_pt_lim_atan; do 2 f_equal; ring. Qed.

  Lemma erf_derives :
    follows (App erf) (Mul (Mul (Mul (Exp (Neg (Pow u 2))) (Num (2 # 1))) (Inv (Sqrt Pi))) d).
  Proof. smooth (App erf) erf_slope; rewrite Q2R_half, power_half, minus_one_times; lra. Qed.

  Lemma Pow_derives k : defined (Mul (Mul (Num (Zpos k # 1)) (Pow u (Pos.pred_N k))) d) ->
    derives (fun x => Pow (f x) (Npos k)) t (Mul (Mul (Num (Zpos k # 1)) (Pow u (Pos.pred_N k))) d).
  Proof.
    smooth (fun a => Pow a (Npos k)) (fun y => derivable_pt_lim_pow y (Pos.to_nat k)).
    rewrite INR_IZR_INZ, positive_nat_Z; do 3 f_equal; rewrite N.pos_pred_spec; lia.
  Qed.

  Lemma log_derives : defined (Log u) -> follows Log (Mul (Inv u) d).
  Proof.
    intros [_ P]; apply (chain Log _ _ _ (derivable_pt_lim_ln _ P)); [| easy].
    apply (near_weaken (near_sign _ (Rgt_not_eq _ _ P))); unfold same_sign; plainly.
  Qed.

  Lemma abs_derives : follows Abs (Mul (Mul (Abs u) (Inv u)) d).
  Proof.
    intro E; pose proof E as ((_ & _ & N) & _); revert E; simpl in N.
    apply (chain Abs Rabs (Rabs (val u) / val u)); [| now apply near_always | easy].
    destruct (Rdichotomy _ _ N) as [S | S].
    - apply (slope_equal (Rabs_derive_2 _ S)); rewrite Rabs_left by easy; now field.
    - apply (slope_equal (Rabs_derive_1 _ S)); rewrite Rabs_right by lra; now field.
  Qed.

  Lemma asin_derives : follows Asin (Mul (Power (Sub One (Pow u 2)) (Num (-1 # 2))) d).
  Proof.
    intro E; pose proof (Root_domain (-1 # 2) eq_refl (proj1 E)) as [_ P]; revert E.
    simpl in P; rewrite !Q2R_integer in P; assert (B : -1 < val u < 1) by nra.
    apply (chain Asin asin _ _ (derive_pt_eq_1 _ _ _ _ (derive_pt_asin _ B))).
    - apply (near_weaken (near_between _ _ _ B)); plainly.
    - expose; replace (Q2R (-1 # 2)) with (1 / 2 * -1) by (unfold Q2R; simpl; lra).
      rewrite <- power_power, power_half, power_integer by lra; simpl; unfold Rsqr, Rdiv.
      rewrite Rmult_1_l, !Rmult_1_r; do 3 f_equal; ring.
  Qed.

  Lemma floor_derives : follows Floor (Mul (Given Zero (Inv (Sub u (Floor u)))) d).
  Proof.
    intro E; pose proof E as ((_ & _ & N) & _); revert E; simpl in N; rewrite Q2R_integer in N.
    pose proof (floor_bounds (val u)); assert (B : floor (val u) < val u < floor (val u) + 1) by lra.
    refine (chain Floor _ _ _ (derivable_pt_lim_const (floor (val u)) _) _ _); [| plainly].
    apply (near_weaken (near_between _ _ _ B)); intros; split; [easy |].
    apply floor_unique; [apply integer_IZR | unfold fct_cte; simpl; lra].
  Qed.

  (** A fixed exponent, and a base that is not 0. A negative base is a positive one, reflected. *)
  Lemma Power_derives_1 c : defined (Mul (Mul (Mul (Power u c) c) d) (Inv u)) ->
    derives (fun x => Power (f x) c) t (Mul (Mul (Mul (Power u c) c) d) (Inv u)).
  Proof.
    intro E; pose proof E as ((((_ & C & P) & _) & _) & _ & N); revert E; simpl in N.
    set (s := if Rlt_dec 0 (val u) then 1 else -1); set (k := power s (val c)).
    assert (Same : forall y, same_sign (val u) y ->
              0 < s * y /\ power_defined y (val c) /\ power y (val c) = k * Rpower (s * y) (val c)).
    { unfold k, s, same_sign, power_defined, Rpower in *; intros y Y; destruct Rlt_dec.
      - rewrite power_of_1, power_positive, !Rmult_1_l; intuition lra.
      - destruct P as [| [| [_ [z ->]]]]; try lra; split; [lra |]; split; [intuition (auto; lra) |].
        rewrite <- power_positive, !power_integer, <- powerRZ_mult by lra; f_equal; ring. }
    destruct (Same _ (near_here (near_sign _ N))) as (Positive & _ & Value).
    pose proof (derivable_pt_lim_scal _ s _ _ (derivable_pt_lim_id (val u))) as Inner.
    pose proof (derivable_pt_lim_comp _ _ _ _ _ Inner (derivable_pt_lim_power _ (val c) Positive)) as D.
    apply (chain (fun a => Power a c) _ _ _ (derivable_pt_lim_scal _ k _ _ D)).
    - apply (near_weaken (near_sign _ N)); now intros y (_ & Y & V)%Same.
    - simpl; unfold Rminus; rewrite Value, Rpower_plus, Rpower_Ropp, Rpower_1 by easy; field; nra.
  Qed.
End Chain.

Lemma derives_ext {f t d} g : (forall x, f x = g x) -> derives f t d -> derives g t d.
Proof.
  intros E F; apply (derives_near f g d F (derives_slope F) eq_refl), near_always.
  intro; now apply eq_agree.
Qed.

Lemma Integer_power_derives (Op : term -> term) k {f t d} :
  (forall a, Power a k = Op a) -> derives f t d ->
  let slope := Mul (Mul (Mul (Op (f t)) k) d) (Inv (f t)) in
  defined slope -> derives (fun x => Op (f x)) t slope.
Proof.
  intros E F; rewrite <- E; intros slope D.
  exact (derives_ext _ (fun x => E (f x)) (Power_derives_1 F k D)).
Qed.

Lemma Power_derives {f g t d e} : derives f t d -> derives g t e ->
  let slope := Mul (Power (f t) (g t)) (Add (Mul e (Log (f t))) (Mul (Mul (g t) d) (Inv (f t)))) in
  defined slope -> derives (fun x => Power (f x) (g x)) t slope.
Proof.
  intros F G slope E; pose proof E as (_ & (_ & L) & _); pose proof L as [_ P]; simpl in P.
  assert (A := Mul_derives G (log_derives F L ltac:(unfold slope in E; plainly))).
  apply exp_derives in A; [| unfold slope in E; plainly].
  apply (derives_near _ _ _ A E); [simpl; rewrite power_positive by easy; ring |].
  apply near_always; intro x; expose; unfold power_defined; intuition; now rewrite power_positive.
Qed.

Lemma Cond_derives S {test t} f g d e : defined test ->
  (fact test S -> derives f t d) -> (fact test (complement S) -> derives g t e) ->
  derives (fun x => Cond S test (f x) (g x)) t (Cond S test d e).
Proof.
  intros D F G; apply (split_fact S _ (T := ANY) (conj D I)); intro H.
  - rewrite Cond_then by easy; apply (derives_ext (f := f)); auto; intro; now rewrite Cond_then.
  - replace (meet _ _) with (complement S) in H by now each_sign.
    rewrite Cond_else by easy; apply (derives_ext (f := g)); auto; intro; now rewrite Cond_else.
Qed.

(** A test that moves, and is not 0, keeps its sign nearby. *)
Lemma Cond_derives_all S {test t l} f g {d} : derives test t l -> fact (test t) NE ->
  derives (fun x => Cond S (test t) (f x) (g x)) t d ->
  derives (fun x => Cond S (test x) (f x) (g x)) t (Given (Given d (Inv (test t))) l).
Proof.
  intros T [D N] F; pose proof (derives_slope F); pose proof T as (_ & L & Near & Slope).
  apply (derives_near _ _ _ F); [easy .. |]; simpl in N.
  pose proof (near_sign _ N) as Sign; rewrite <- (derives_at T) in Sign at 1.
  apply (near_weaken (near_both Near (near_image Slope Sign))); intros x [X Same]; apply eq_agree.
  destruct (classic (related S (val (test t)) 0)) as [K | K%related_complement];
    pose proof (related_same _ _ _ Same K); [now rewrite !Cond_then | now rewrite !Cond_else].
Qed.

Lemma Sum_derives {low high t} (f : term -> term -> term) d : defined t -> defined low -> defined high ->
  All low high (fun j => derives (fun x => f x j) t (d j)) ->
  derives (fun x => Sum low high (f x)) t (Sum low high d).
Proof.
  intros T L H E; set (l := places (val low) (val high)).
  assert (A : forall j, In j l -> derives (fun x => f x (real j)) t (d (real j)))
    by (intros; now apply E, within_real).
  repeat split; auto; [intros j W; exact (derives_slope (E j W)) | |].
  - assert (N : near (val t) (fun x => forall j, In j l -> defined (f (real x) (real j)))).
    { clearbody l; induction l as [| j l IH]; [now apply near_always |].
      destruct (A j (or_introl eq_refl)) as (_ & _ & N & _).
      apply (near_weaken (near_both N (IH (fun k K => A k (or_intror K))))).
      intros x [] k [<- |]; auto. }
    apply (near_weaken N); intros x X; repeat split; auto; intros j W.
    rewrite <- (@real_val j) by apply W; now apply X, within_place.
  - unfold values; simpl; fold l; clearbody l.
    induction l as [| j l IH]; [apply derivable_pt_lim_const |].
    apply (derivable_pt_lim_plus (values (fun x => f x (real j)))); [apply A | apply IH]; simpl in *; auto.
Qed.

Lemma Diff_derives {f t d} : derives f t d -> agree (Diff t f) d.
Proof.
  intros (T & D & N & S); repeat split; auto; [now exists (val d) |].
  now apply Derive.is_derive_unique, Derive.is_derive_Reals.
Qed.

(** A derivative has the slope of its formula. *)
Lemma derives_by_formula f g {t d} : (forall x, defined x -> defined (f x) -> agree (g x) (f x)) ->
  derives f t d -> defined (f t) -> derives g t (Given d (f t)).
Proof.
  intros E F D; pose proof (derives_slope F); apply (derives_near f g _ F); try easy.
  apply near_always; intros x X; now apply agree_sym, E.
Qed.

Lemma Diff_body {a f} : defined (Diff a f) -> defined (f a).
Proof. intros (D & N & _); rewrite <- (real_val D); exact (near_here N). Qed.

Lemma Diff_ext a f g : (forall t, defined t -> f t = g t) -> Diff a f = Diff a g.
Proof.
  intro E; assert (H : (fun x => f (real x)) = (fun x => g (real x)))
    by (apply FunctionalExtensionality.functional_extensionality; intro; now apply E).
  exact (f_equal (fun h => Diff a (fun t => h (val t))) H).
Qed.

(** * Continuity *)

(** f is continuous along each path on which it is defined. *)
Definition steady (f : term -> term) := forall p, continuity p ->
  (forall s, defined (f (real (p s)))) -> continuity (fun s => values f (p s)).

Lemma steady_constant c : steady (fun _ => c).
Proof. intros p _ _; now apply continuity_const. Qed.

Lemma steady_itself : steady (fun x => x).
Proof. now intros p P _. Qed.

Lemma Add_steady {f g} : steady f -> steady g -> steady (fun x => Add (f x) (g x)).
Proof. intros F G p P D; apply continuity_plus; [apply F | apply G]; auto; apply D. Qed.

Lemma Mul_steady {f g} : steady f -> steady g -> steady (fun x => Mul (f x) (g x)).
Proof. intros F G p P D; apply continuity_mult; [apply F | apply G]; auto; apply D. Qed.

Lemma Given_steady g {f} : steady f -> steady (fun x => Given (f x) (g x)).
Proof. intros F p P D; apply F; auto; apply D. Qed.

Lemma steady_after (Op : term -> term) h {f} :
  (forall a, defined (Op a) -> defined a /\ val (Op a) = h (val a) /\ continuity_pt h (val a)) ->
  steady f -> steady (fun x => Op (f x)).
Proof.
  intros H F p P D s; apply (Continuity.continuity_pt_ext (fun s => h (values f (p s)))).
  - intro x; symmetry; apply H, D.
  - apply (continuity_pt_comp (fun s => values f (p s)) h); [apply F; auto; intro |]; apply H, D.
Qed.

Lemma slope_continuous {f x d} : derivable_pt_lim f x d -> continuity_pt f x.
Proof. intro D; apply derivable_continuous_pt; now exists d. Qed.

Lemma App_steady h : continuity h -> forall f, steady f -> steady (fun x => App h (f x)).
Proof. intros H f; now apply (steady_after _ h). Qed.

Notation from_slope law := (App_steady _ (fun x => slope_continuous (law x)) _).
Definition exp_steady {f} : steady f -> _ := from_slope derivable_pt_lim_exp.
Definition sin_steady {f} : steady f -> _ := from_slope derivable_pt_lim_sin.
Definition cos_steady {f} : steady f -> _ := from_slope derivable_pt_lim_cos.
Definition atan_steady {f} : steady f -> _ := from_slope derivable_pt_lim_atan.
Definition erf_steady {f} : steady f -> _ := from_slope erf_slope.
Definition abs_steady {f} := App_steady Rabs Rcontinuity_abs f.

Lemma Pow_steady k {f} : steady f -> steady (fun x => Pow (f x) k).
Proof. apply (App_steady (fun y => y ^ N.to_nat k)), derivable_continuous, derivable_pow. Qed.

Lemma Inv_steady {f} : steady f -> steady (fun x => Inv (f x)).
Proof.
  apply (steady_after Inv Rinv); intros a [D N]; do 2 (split; auto).
  exact (continuity_pt_inv id _ (slope_continuous (derivable_pt_lim_id _)) N).
Qed.

Lemma log_steady {f} : steady f -> steady (fun x => Log (f x)).
Proof.
  apply (steady_after Log ln); intros a [D P]; do 2 (split; auto).
  exact (slope_continuous (derivable_pt_lim_ln _ P)).
Qed.

Lemma asin_as_atan x : -1 <= x <= 1 -> asin x = 2 * atan (x / (1 + sqrt (1 - x²))).
Proof.
  intro B; rewrite <- cos_asin by easy; rewrite <- (sin_asin x) at 2 by easy.
  pose proof (asin_bound x); pose proof PI_RGT_0; replace (asin x) with (2 * (asin x / 2)) by field.
  assert (0 < cos (asin x / 2)) by (apply cos_gt_0; lra).
  rewrite <- (atan_tan (asin x / 2)) at 1 by lra; do 2 f_equal.
  rewrite sin_2a, cos_2a_cos; unfold tan; field; nra.
Qed.

Lemma asin_by_atan a : refines (Asin a)
  (Mul (App atan (Mul a (Inv (Add One (Sqrt (Sub One (Pow a 2))))))) (Num (2 # 1))).
Proof.
  expose; intros [D B]; rewrite Q2R_half, power_half, asin_as_atan by easy.
  replace (1 + -1 * _) with (1 - (val a)²) by (unfold Rsqr; ring); pose proof (sqrt_pos (1 - (val a)²)).
  assert (power_defined (1 - (val a)²) (1 / 2)) by (apply sqrt_defined; unfold Rsqr; nra).
  intuition (unfold Rdiv; lra).
Qed.

Lemma asin_steady {f} : steady f -> steady (fun x => Asin (f x)).
Proof.
  apply (steady_after Asin (fun x => 2 * atan (x / (1 + sqrt (1 - x²))))); intros a [D B].
  split; auto; split; [now apply asin_as_atan |]; pose proof (sqrt_pos (1 - (val a)²)).
  apply (continuity_pt_scal (comp atan _)), continuity_pt_comp;
    [reg; unfold Rsqr in *; nra | exact (slope_continuous (derivable_pt_lim_atan _))].
Qed.

Lemma power_continuous_at_0 y : 0 <= y -> continuity_pt (fun x => power x y) 0.
Proof.
  intro Y; destruct (classic (integer y)) as [[k ->] | N].
  - apply le_IZR in Y; apply (Continuity.continuity_pt_ext (fun x => x ^ Z.to_nat k)); [| reg].
    intro; now rewrite power_integer, pow_powerRZ, Z2Nat.id.
  - assert (0 < y) by (destruct Y as [| <-]; [easy | now elim N]).
    intros e E; exists (exp (ln e / y)); split; [apply exp_pos |]; intros x [_ X]; simpl in *.
    unfold R_dist in *; rewrite power_of_0, Rminus_0_r in * by lra.
    destruct (Rle_dec x 0); [now rewrite power_fractional, Rabs_R0 |].
    rewrite Rabs_pos_eq in * by (try apply power_nonnegative; lra).
    apply ln_increasing in X; [rewrite ln_exp in X | lra].
    rewrite power_positive, <- (exp_ln e) by lra; apply exp_increasing.
    replace (ln e) with (y * (ln e / y)) by (field; lra); nra.
Qed.

Lemma Power_steady c {f} : steady f -> steady (fun x => Power (f x) c).
Proof.
  apply (steady_after (fun a => Power a c) (fun x => power x (val c))); intros a (A & C & P).
  do 2 (split; auto); destruct (Req_dec (val a) 0) as [Z | N].
  - rewrite Z in *; apply power_continuous_at_0; unfold power_defined in P; intuition lra.
  - destruct (Power_derives_1 (derives_itself A) c) as (_ & _ & _ & D); [easy |].
    exact (slope_continuous D).
Qed.

Lemma steady_ext {f} g : (forall x, f x = g x) -> steady f -> steady g.
Proof.
  intros E F p P D s; unfold values.
  apply (Continuity.continuity_pt_ext (fun s => values f (p s))); [| apply F; auto];
    intro; unfold values; now rewrite E.
Qed.

Lemma Cond_steady S test {f g} : steady f -> steady g -> steady (fun x => Cond S test (f x) (g x)).
Proof.
  intros F G p P D; pose proof (D 0) as [T _]; revert p P D.
  destruct (classic (related S (val test) 0)) as [K | K%related_complement];
    [refine (steady_ext _ _ F) | refine (steady_ext _ _ G)]; intro;
    [now rewrite Cond_then | now rewrite Cond_else].
Qed.

Lemma Sum_steady {low high} (f : term -> term -> term) :
  All low high (fun j => steady (fun x => f x j)) -> steady (fun x => Sum low high (f x)).
Proof.
  intros E p P D; pose proof (D 0) as (L & H & _); unfold values; simpl.
  assert (A : forall j, In j (places (val low) (val high)) ->
                        continuity (fun s => val (f (real (p s)) (real j)))).
  { intros j J%within_real; auto; apply (E _ J); auto; intro; now apply D. }
  induction places; simpl in *; [now apply continuity_const | apply continuity_plus; [apply A | apply IHl]; auto].
Qed.

(** * The mean value rule *)

Definition clamp a b x := (a + b + Rabs (x - a) - Rabs (x - b)) / 2.

Lemma clamp_continuous a b : continuity (clamp a b).
Proof. unfold clamp; reg. Qed.

Lemma clamp_range a b x : a < b -> a <= clamp a b x <= b /\ (a <= x <= b -> clamp a b x = x).
Proof. unfold clamp, Rabs; repeat destruct Rcase_abs; lra. Qed.

Theorem mean_value S g d {low high} : steady g -> compares high GT low ->
  defined (g high) -> defined (g low) ->
  (forall t, defined t -> compares t GT low -> compares high GT t -> derives g t (d t) /\ fact (d t) S) ->
  compares (g high) S (g low).
Proof.
  intros Steady (H & L & Less) GH GL Inside; do 2 (split; auto).
  revert GH GL; rewrite <- (real_val H), <- (real_val L); intros GH GL; simpl in Less.
  set (a := val low) in *; set (b := val high) in *.
  assert (Open : forall x, a < x < b -> derives g (real x) (d (real x)) /\ fact (d (real x)) S)
    by (intros; now apply Inside).
  pose proof (fun x => clamp_range a b x Less) as Clamp; set (p := clamp a b) in *.
  assert (Path : continuity (fun x => values g (p x))).
  { apply Steady; [apply clamp_continuous |]; intro s; destruct (Clamp s) as [[[A | <-] [B | ->]] _]; auto.
    destruct (Open _ (conj A B)) as [(_ & _ & N & _) _]; exact (near_here N). }
  assert (Slope : forall x, a < x < b -> derivable_pt_lim (fun x => values g (p x)) x (val (d (real x)))).
  { intros x X; apply (slope_near (values g)); [| now apply Open].
    apply (near_weaken (near_between _ _ _ X)); intros y Y; rewrite (proj2 (Clamp y)); auto; lra. }
  destruct (MVT _ id a b (fun x X => exist _ _ (Slope x X)) (fun x _ => derivable_pt_id x))
    as (c & C & E); auto; [intros; apply derivable_continuous, derivable_id |].
  rewrite derive_pt_id, !(proj2 (Clamp _)) in E by lra; unfold id, values in E; simpl in E.
  destruct (Open c C) as [_ [_ Sign]]; clear - E Sign Less; each_sign; simpl in *; nra.
Qed.

(** * A zero between two ends. No theorem mentions it, so any one will do. *)

Definition crosses (g : R -> R) a b := continuity g /\ a <= b /\ g a * g b <= 0.

Definition some_zero g a b : R :=
  match ClassicalDedekindReals.sig_not_dec (crosses g a b) with
  | left H => let (C, B) := NNPP _ H in proj1_sig (IVT_cor g a b C (proj1 B) (proj2 B))
  | right _ => 0
  end.

Definition Root low high f :=
  let a := val low in let b := val high in
  let x := real (some_zero (fun x => values f (clamp a b x)) a b) in
  Term (compares x GE low /\ compares x LE high /\ fact (f x) EQ) (val x).

Lemma Root_low {low high f} : defined (Root low high f) -> compares (Root low high f) GE low.
Proof. intro D; split; [easy | apply D]. Qed.

Lemma Root_high {low high f} : defined (Root low high f) -> compares (Root low high f) LE high.
Proof. intro D; split; [easy | destruct D as (_ & H & _); apply H]. Qed.

Lemma Root_zero {low high f} : defined (Root low high f) -> fact (f (Root low high f)) EQ.
Proof. intro D; rewrite <- (real_val D); apply D. Qed.

Lemma Root_exists f {low high} : steady f -> compares high GT low ->
  (forall t, defined t -> compares t GE low -> compares t LE high -> defined (f t)) ->
  fact (Mul (f low) (f high)) LT -> defined (Root low high f).
Proof.
  intros Steady (H & L & Less) Between [_ Sign]; simpl in Less, Sign.
  assert (D : forall x, val low <= x <= val high -> defined (f (real x)))
    by (intros; apply Between; plainly).
  pose proof (fun x => clamp_range (val low) (val high) x Less) as Clamp.
  unfold Root, some_zero; cbn [defined]; destruct ClassicalDedekindReals.sig_not_dec as [C | N].
  - destruct (NNPP _ C); destruct IVT_cor as (x & X & Z); cbn [proj1_sig]; cbv beta in Z.
    rewrite (proj2 (Clamp x) X) in Z; specialize (D x X); unfold values in Z; plainly.
  - elim N; split; [apply Steady; [apply clamp_continuous | intro; apply D, Clamp] |].
    rewrite !(proj2 (Clamp _)) by lra; unfold values; rewrite !real_val by easy; lra.
Qed.
