(** A derivative at a point where a function changes its branch, from the slopes on either side. *)

Require Export Symattn.Calculus.

(** Just above x if s is positive, and just below x if it is negative. *)
Definition aside s x (P : R -> Prop) := near x (fun y => 0 < s * (y - x) -> P y).

Lemma aside_somewhere s x : s <> 0 -> ~ aside s x (fun _ => False).
Proof.
  intros []%Rdichotomy (r & R & N); [apply (N (x - r / 2)) | apply (N (x + r / 2))];
    try apply Rabs_def1; nra.
Qed.

Lemma sign_aside {f x d} s : derivable_pt_lim f x d -> f x = 0 -> d <> 0 ->
  aside s x (fun y => same_sign (d * s) (f y)).
Proof.
  intros D Z N; destruct (D _ (Rabs_pos_lt _ N)) as [[r R] H]; exists r; split; auto; intros y Y S.
  assert (E : y - x <> 0) by nra; generalize (H _ E Y); replace (x + (y - x)) with y by ring.
  rewrite Z; set (q := (f y - 0) / (y - x)); intros []%Rabs_def2.
  replace (f y) with (q * (y - x)) by (unfold q; now field).
  assert (Q : same_sign d q) by (unfold same_sign, Rabs in *; destruct Rcase_abs; lra).
  assert (K : 0 < s /\ 0 < y - x \/ s < 0 /\ y - x < 0) by (destruct (Rtotal_order s 0); nra).
  revert Q K N; generalize q, (y - x); clear; unfold same_sign; intros q h [| [|]] [|] N;
    solve [lra | left; split; nra | right; right; split; nra].
Qed.

Lemma zero_aside {f x d s} : s <> 0 -> derivable_pt_lim f x d -> aside s x (fun y => f y = 0) ->
  f x = 0 /\ d = 0.
Proof.
  intros S D A; assert (Z : f x = 0); [| split; auto]; apply NNPP; intro N;
    apply (aside_somewhere s x S).
  - apply (near_weaken (near_both A (near_image D (near_sign _ N)))).
    unfold same_sign; intuition lra.
  - pose proof (Rmult_integral_contrapositive_currified _ _ N S).
    apply (near_weaken (near_both A (sign_aside s D Z N))); unfold same_sign; intuition lra.
Qed.

(** * The same for terms. The side is 1 or -1 *)

Definition beside s a (P : term -> Prop) := aside (IZR s) (val a) (fun x => P (real x)).

Lemma beside_always s a (P : term -> Prop) : (forall t, defined t -> P t) -> beside s a P.
Proof. intro H; apply near_always; intros; now apply H. Qed.

Lemma beside_given (P Q : term -> Prop) {s a} :
  beside s a P -> beside s a (fun t => P t -> Q t) -> beside s a Q.
Proof. intros A B; apply (near_weaken (near_both A B)); tauto. Qed.

Lemma sign_by_value s {g a d S} : derives g a d -> fact (g a) S -> subset S NE = true ->
  beside s a (fun t => fact (g t) S).
Proof.
  intros G [_ F] N; rewrite <- (derives_at G) in F; destruct G as (_ & _ & Near & D).
  apply (near_weaken (near_both Near (near_image D (near_sign _ (related_subset _ _ _ _ N F))))).
  intros y [Y Same] _; exact (conj Y (related_same _ _ _ Same F)).
Qed.

Lemma sign_by_slope s {g a d S} : derives g a d -> fact (g a) EQ -> fact (Mul d (Num (s # 1))) S ->
  subset S NE = true -> beside s a (fun t => fact (g t) S).
Proof.
  intros G [_ Z] [_ F] N; rewrite <- (derives_at G) in Z; destruct G as (_ & _ & Near & D).
  cbn [val Mul Num real] in F; rewrite Q2R_integer in F.
  destruct (Rmult_neq_0_reg _ _ (related_subset _ _ _ _ N F)) as [Steep _].
  apply (near_weaken (near_both Near (sign_aside (IZR s) D Z Steep))).
  intros y [Y Same] K; exact (conj Y (related_same _ _ _ (Same K) F)).
Qed.

Lemma one_side f g {s a d} : defined (Diff a f) -> beside s a (fun t => f t = g t) ->
  derives g a d -> (s =? 0)%Z = false -> val (f a) = val (g a) /\ val (Diff a f) = val d.
Proof.
  intros (A & Near & l & F) E G S%Z.eqb_neq.
  assert (F' : derives f a (real l)) by easy.
  rewrite <- (derives_at F'), <- (derives_at G), (agree_eq (Diff_derives F')).
  destruct G as (_ & _ & _ & G).
  destruct (zero_aside (not_0_IZR _ S) (derivable_pt_lim_minus _ _ _ _ _ F G));
    unfold minus_fct in *.
  - apply (near_weaken E); intros y H K; unfold values; rewrite H by easy; ring.
  - simpl; lra.
Qed.

Lemma no_slope_at_a_jump f g {s a d} : beside s a (fun t => f t = g t) -> derives g a d ->
  (s =? 0)%Z = false -> compares (f a) NE (g a) -> ~ defined (Diff a f).
Proof. intros E G S (_ & _ & N) D; now apply N, (one_side f g D E G S). Qed.

Lemma no_slope_at_a_kink f g h {a d e} :
  beside 1 a (fun t => f t = g t) -> derives g a d -> beside (-1) a (fun t => f t = h t) ->
  derives h a e -> compares d NE e -> ~ defined (Diff a f).
Proof.
  intros E G E' H (_ & _ & N) D; apply N.
  destruct (one_side f g D E G eq_refl), (one_side f h D E' H eq_refl); congruence.
Qed.

Lemma slope_from_both_sides f g h {a d e} :
  beside 1 a (fun t => f t = g t) -> derives g a d -> beside (-1) a (fun t => f t = h t) ->
  derives h a e -> agree (f a) (g a) -> agree (f a) (h a) -> agree d e -> agree (Diff a f) d.
Proof.
  intros E (A & D & Gnear & G) E' (_ & _ & Hnear & H) Eg Eh <-%agree_eq; apply Diff_derives.
  rewrite <- (real_val A) in Eg, Eh; pose proof (agree_left Eg) as Here.
  apply agree_eq in Eg, Eh; pose proof (near_both E E') as Sides; repeat split; auto.
  - apply (near_weaken (near_both Sides (near_both Gnear Hnear))); intros y [[Up Down] []].
    destruct (Rtotal_order y (val a)) as [| [-> |]]; [rewrite Down | | rewrite Up]; auto; lra.
  - intros eps Eps; destruct Sides as (r & R & Sides), (G _ Eps) as [p P], (H _ Eps) as [q Q].
    exists (mkposreal _ (Rmin_pos _ _ R (Rmin_stable_in_posreal p q))).
    intros k K [Close []%Rmin_Rgt_l]%Rmin_Rgt_l; unfold values in *.
    destruct (Sides (val a + k)) as [Up Down]; [now replace (val a + k - val a) with k by ring |].
    destruct (Rdichotomy _ _ K); [rewrite Down, Eh by lra | rewrite Up, Eg by lra]; auto.
Qed.
