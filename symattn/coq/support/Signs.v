(** The signs that a term can have where it is defined, from those of its parts. *)

Require Export Symattn.Terms Symattn.Gauss.

Implicit Types S T U V : signs.

Definition has t S := defined t -> related S (val t) 0.

Section Sets.
  Open Scope bool_scope.
  Definition inhabited S := let (n, z, p) := S in n || z || p.
  Definition union S T :=
    let (n, z, p) := S in let (n', z', p') := T in Signs (n || n') (z || z') (p || p').
  Definition meet S T :=
    let (n, z, p) := S in let (n', z', p') := T in Signs (n && n') (z && z') (p && p').
  Definition subset S T := negb (inhabited (meet S (complement T))).
  Definition plus S T :=
    let (n, z, p) := S in let (n', z', p') := T in
    Signs (n && inhabited T || n' && inhabited S) (z && z' || n && p' || p && n')
          (p && inhabited T || p' && inhabited S).
  Definition times S T :=
    let (n, z, p) := S in let (n', z', p') := T in
    Signs (n && p' || p && n') (z && inhabited T || z' && inhabited S) (p && p' || n && n').
  (** The signs whose product with one of T can be in S. *)
  Definition over S T :=
    let fits U := inhabited (meet S (times U T)) in Signs (fits LT) (fits EQ) (fits GT).
  Definition absolute S := let (n, z, p) := S in Signs false z (n || p).
  Definition rounded S := let (n, z, p) := S in Signs n (z || p) p.
  Definition raised S (k : N) :=
    match k with N0 => GT | Npos (xO _) => absolute S | _ => S end.
  Definition sign_of (q : Q) := match Qnum q with Z0 => EQ | Zpos _ => GT | Zneg _ => LT end.
End Sets.

Ltac by_signs := each_sign; simpl; intros; try easy; try lra; nra.

Lemma related_subset S T x y : subset S T = true -> related S x y -> related T x y.
Proof. by_signs. Qed.
Lemma related_union S T x y : related S x y \/ related T x y -> related (union S T) x y.
Proof. by_signs. Qed.
Lemma related_meet S T x y : related S x y -> related T x y -> related (meet S T) x y.
Proof. by_signs. Qed.
Lemma related_plus S T x y : related S x 0 -> related T y 0 -> related (plus S T) (x + y) 0.
Proof. by_signs. Qed.

Definition same_sign x y := (x < 0 /\ y < 0) \/ (x = 0 /\ y = 0) \/ (0 < x /\ 0 < y).

Lemma related_same S x y : same_sign x y -> related S x 0 -> related S y 0.
Proof. unfold same_sign; by_signs. Qed.

Lemma sign_of_product x y :
  (x = 0 \/ y = 0 -> x * y = 0) /\ (0 < x -> same_sign y (x * y)) /\ (x < 0 -> same_sign (- y) (x * y)).
Proof.
  unfold same_sign; split; [intros [-> | ->]; ring |].
  destruct (Rtotal_order y 0) as [| [|]]; split; intro; nra.
Qed.

Lemma related_times S T x y : related S x 0 -> related T y 0 -> related (times S T) (x * y) 0.
Proof. generalize (sign_of_product x y); generalize (x * y); unfold same_sign; by_signs. Qed.

(** * Between [has] and [fact] *)

Lemma any_sign t : has t ANY. Proof. easy. Qed.
Lemma has_of_fact {t S} : fact t S -> has t S. Proof. now intros []. Qed.

Lemma fact_of_has T {t S} : defined t -> has t S -> subset S T = true -> fact t T.
Proof. split; eauto using related_subset. Qed.

Lemma weaker T {t S} : fact t S -> subset S T = true -> fact t T.
Proof. intros []; split; eauto using related_subset. Qed.

Lemma any_fact {t} : defined t -> fact t ANY. Proof. easy. Qed.

Lemma not_both {t S} : fact t S -> fact t (complement S) -> False.
Proof. now intros [] [_ ?%related_complement]. Qed.

Lemma has_both {t S T} : has t S -> has t T -> has t (meet S T).
Proof. unfold has; auto using related_meet. Qed.

Lemma has_agree {a b S} : agree a b -> has b S -> has a S.
Proof. now intros ->%agree_eq. Qed.

Lemma has_refines {a b S} : refines a b -> has b S -> has a S.
Proof. intros R H D; exact (has_agree (R D) H D). Qed.

Lemma absurd (P : Prop) {t} : fact t NONE -> P.
Proof. now intros []. Qed.

Lemma split_fact S (P : Prop) {t T} :
  fact t T -> (fact t S -> P) -> (fact t (meet T (complement S)) -> P) -> P.
Proof.
  intros [D H] Yes No; destruct (classic (related S (val t) 0)) as [| N%related_complement].
  - now apply Yes.
  - apply No; split; auto using related_meet.
Qed.

Lemma in_either (P : Prop) {A B : Prop} : (A -> P) -> (B -> P) -> A \/ B -> P.
Proof. tauto. Qed.

(** * Each operator *)

Lemma Num_has q : has (Num q) (sign_of q).
Proof.
  intros _; destruct q as [k d]; unfold sign_of; simpl; unfold Q2R; simpl.
  assert (0 < / IZR (Zpos d)) by now apply Rinv_0_lt_compat, IZR_lt.
  destruct k as [| p | p]; simpl;
    [| assert (0 < IZR (Zpos p)) by now apply IZR_lt | assert (IZR (Zneg p) < 0) by now apply IZR_lt];
    nra.
Qed.

Lemma Pi_has : has Pi GT. Proof. intros _; apply PI_RGT_0. Qed.
Lemma size_has {n} : is_size n -> has n GT. Proof. unfold has, is_size, size; plainly. Qed.
Lemma index_has {n j} : within Zero n j -> has j GE. Proof. unfold has, within, range; plainly. Qed.

Lemma Add_has {a b S T} : has a S -> has b T -> has (Add a b) (plus S T).
Proof. intros A B []; apply related_plus; auto. Qed.

Lemma Mul_has {a b S T} : has a S -> has b T -> has (Mul a b) (times S T).
Proof. intros A B []; apply related_times; auto. Qed.

Lemma factor_has {a b S T} : fact (Mul a b) S -> has b T -> has a (over S T).
Proof.
  intros [[_ D] H] B _; generalize (B D) H (sign_of_product (val a) (val b)); simpl.
  generalize (val a * val b); clear; unfold same_sign; by_signs.
Qed.

Lemma sign_of_power x k :
  match k with xO _ => same_sign (Rabs x) | _ => same_sign x end (x ^ Pos.to_nat k).
Proof.
  assert (E : forall p, same_sign (Rabs x) (x ^ Pos.to_nat p~0)).
  { intro p; rewrite Pos2Nat.inj_xO, pow_mult; unfold same_sign; right.
    destruct (Req_dec x 0) as [-> | N].
    - left; rewrite Rabs_R0, (pow_i 2), pow_i by lia; lra.
    - right; split; [now apply Rabs_pos_lt | apply pow_lt; nra]. }
  destruct k as [p | p |]; [| apply E | unfold same_sign; simpl; lra].
  change (x ^ Pos.to_nat p~1) with (x * x ^ Pos.to_nat p~0); specialize (E p).
  unfold same_sign, Rabs in *; destruct Rcase_abs; nra.
Qed.

Lemma related_absolute S x : related S x 0 -> related (absolute S) (Rabs x) 0.
Proof. unfold Rabs; destruct Rcase_abs; by_signs. Qed.

Lemma Pow_has k {a S} : has a S -> has (Pow a k) (raised S k).
Proof.
  intros A D; specialize (A D); destruct k as [| k]; [simpl; lra |].
  generalize (sign_of_power (val a) k); destruct k; intro H; apply (related_same _ _ _ H);
    [| apply related_absolute |]; exact A.
Qed.

Lemma odd_base_has k {a S} : has (Pow a (Npos k~1)) S -> has a S.
Proof.
  intros A D; refine (related_same _ _ _ _ (A D)); generalize (sign_of_power (val a) k~1).
  unfold same_sign; simpl; lra.
Qed.

Lemma same_sign_inverse x : same_sign x (/ x).
Proof.
  unfold same_sign; destruct (Rtotal_order x 0) as [| [-> |]];
    auto using Rinv_lt_0_compat, Rinv_0_lt_compat, Rinv_0.
Qed.

Lemma Inv_has {a S} : has a S -> has (Inv a) S.
Proof. intros A []; apply (related_same _ _ _ (same_sign_inverse _)); auto. Qed.

Lemma base_has {a S} : defined (Inv a) -> has (Inv a) S -> has a S.
Proof.
  intros D A _; rewrite <- (Rinv_inv (val a)).
  exact (related_same _ _ _ (same_sign_inverse _) (A D)).
Qed.

Lemma Root_has q {a S} : fractional q = true -> has a S -> has (Power a (Num q)) (absolute S).
Proof.
  intros N%not_integer A (D & _ & P); simpl in *.
  apply (related_same _ (Rabs (val a))); [right | auto using related_absolute].
  destruct P as [P | [[-> _] | []]]; [right | left | tauto].
  - rewrite power_positive, Rabs_pos_eq by lra; auto using exp_pos.
  - rewrite Rabs_R0, power_fractional; auto; lra.
Qed.

Lemma Power_has b {a S} : has a S -> subset S GE = true -> has (Power a b) (union S GT).
Proof.
  intros A I (D & _); specialize (A D); apply related_union; simpl.
  destruct (related_subset _ _ _ _ I A) as [P | Z].
  - right; rewrite power_positive by easy; apply exp_pos.
  - rewrite Z in *; destruct (Req_dec (val b) 0) as [-> |];
      [right; rewrite power_0; lra | left; now rewrite power_of_0].
Qed.

Lemma increasing_same_sign (f : R -> R) (P : R -> Prop) x :
  (forall x y, P x -> P y -> x < y -> f x < f y) -> f 0 = 0 -> P 0 -> P x -> same_sign x (f x).
Proof.
  intros I Z P0 Px; generalize (I x 0 Px P0) (I 0 x P0 Px); unfold same_sign.
  destruct (Req_dec x 0) as [-> |]; lra.
Qed.

Lemma Log_has {a S} : has (Add a (Num (-1 # 1))) S -> has (Log a) S.
Proof.
  intros A [D P]; refine (related_same _ _ _ _ (A (conj D I))); expose.
  replace (ln (val a)) with (ln (val a + -1 + 1)) by (f_equal; ring).
  apply (increasing_same_sign (fun x => ln (x + 1)) (fun x => -1 < x)); try lra.
  - intros; apply ln_increasing; lra.
  - now rewrite Rplus_0_l, ln_1.
Qed.

Lemma exp_has a : has (App exp a) GT. Proof. intros _; apply exp_pos. Qed.

Lemma abs_has {a S} : has a S -> has (App Rabs a) (absolute S).
Proof. intros A D; apply related_absolute; auto. Qed.

Lemma atan_has {a S} : has a S -> has (App atan a) S.
Proof.
  intros A D; refine (related_same _ _ _ _ (A D)).
  apply (increasing_same_sign atan (fun _ => True)); auto using atan_0, atan_increasing.
Qed.

Lemma erf_has {a S} : has a S -> has (App erf a) S.
Proof.
  intros A D; refine (related_same _ _ _ _ (A D)).
  apply (increasing_same_sign erf (fun _ => True)); auto using erf_0, erf_increasing.
Qed.

Lemma asin_has {a S} : has a S -> has (Asin a) S.
Proof.
  intros A [D B]; refine (related_same _ _ _ _ (A D)).
  apply (increasing_same_sign asin (fun x => -1 <= x <= 1)); auto using asin_0; [| lra].
  intros x y X Y L; apply sin_increasing_0; try apply asin_bound; now rewrite !sin_asin.
Qed.

Lemma floor_has {a S} : has a S -> has (App floor a) (rounded S).
Proof.
  intros A D; generalize (A D) (floor_bounds (val a)); simpl.
  generalize (integer_step (floor (val a)) 0 (integer_IZR _) (integer_IZR _)); clear; by_signs.
Qed.

Lemma Given_has b {a S} : has a S -> has (Given a b) S.
Proof. intros A []; auto. Qed.

Lemma Cond_has S test {a b U V} :
  (fact test S -> has a U) -> (fact test (complement S) -> has b V) ->
  has (Cond S test a b) (union U V).
Proof.
  intros A B (D & DA & DB); apply related_union; simpl.
  destruct (classic (related S (val test) 0)) as [H | H].
  - left; rewrite when_true by easy; apply A, DA; now split.
  - right; rewrite when_false by easy; apply related_complement in H; apply B, DB; now split.
Qed.

(** * Integers, by their form *)

Lemma Num_whole k : whole (Num (k # 1)). Proof. plainly. Qed.
Lemma integer_whole {t} : is_integer t -> whole t. Proof. plainly. Qed.
Lemma whole_integer {t} : defined t -> whole t -> is_integer t. Proof. plainly. Qed.
Lemma Add_whole {a b} : whole a -> whole b -> whole (Add a b). Proof. plainly. Qed.
Lemma Mul_whole {a b} : whole a -> whole b -> whole (Mul a b). Proof. plainly. Qed.
Lemma Given_whole b {a} : whole a -> whole (Given a b). Proof. plainly. Qed.
Lemma floor_whole a : whole (App floor a). Proof. intro; apply integer_IZR. Qed.

Lemma abs_whole {a} : whole a -> whole (App Rabs a).
Proof. expose; unfold Rabs; destruct Rcase_abs; auto. Qed.

Lemma Pow_whole k {a} : whole a -> whole (Pow a k).
Proof. intros A D; simpl; induction (N.to_nat k); simpl; auto. Qed.

Lemma Cond_whole S test {a b} : whole a -> whole b -> whole (Cond S test a b).
Proof.
  intros A B (D & DA & DB); simpl; destruct (classic (related S (val test) 0)) as [H | H].
  - rewrite when_true by easy; now apply A, DA.
  - rewrite when_false by easy; apply related_complement in H; now apply B, DB.
Qed.
