(** Facts about the textbook's integers, ranges and powers. *)

Require Export List Lra Lia QArith Qreals Classical.
Require FinFun.
Require Export Symattn.Textbook.
Open Scope R_scope.

Lemma when_true (P : Prop) a b : P -> when P a b = a.
Proof. unfold when; destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma when_false (P : Prop) a b : ~ P -> when P a b = b.
Proof. unfold when; destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma Q2R_integer k : Q2R (k # 1) = IZR k.
Proof. unfold Q2R; simpl; field. Qed.

(** * Integers *)

Lemma integer_IZR k : integer (IZR k).
Proof. now exists k. Qed.

Lemma integer_plus x y : integer x -> integer y -> integer (x + y).
Proof. intros [a ->] [b ->]; rewrite <- plus_IZR; apply integer_IZR. Qed.

Lemma integer_mult x y : integer x -> integer y -> integer (x * y).
Proof. intros [a ->] [b ->]; rewrite <- mult_IZR; apply integer_IZR. Qed.

Lemma integer_opp x : integer x -> integer (- x).
Proof. intros [a ->]; rewrite <- opp_IZR; apply integer_IZR. Qed.

Global Hint Resolve integer_IZR integer_plus integer_mult integer_opp : core.

Lemma integer_step x y : integer x -> integer y -> x < y -> x + 1 <= y.
Proof. intros [a ->] [b ->] H%lt_IZR; rewrite <- plus_IZR; apply IZR_le; lia. Qed.

Lemma floor_bounds x : floor x <= x < floor x + 1.
Proof. unfold floor; destruct (base_Int_part x); lra. Qed.

Lemma floor_unique x k : integer k -> k <= x < k + 1 -> floor x = k.
Proof.
  intros Hk H; pose proof (floor_bounds x); assert (F : integer (floor x)) by apply integer_IZR.
  pose proof (integer_step _ _ Hk F); pose proof (integer_step _ _ F Hk); lra.
Qed.

Lemma Int_part_IZR k : Int_part (IZR k) = k.
Proof. apply eq_IZR, floor_unique; auto; lra. Qed.

Definition fractional (q : Q) : bool := negb (Qnum q mod Zpos (Qden q) =? 0)%Z.

Lemma not_integer q : fractional q = true -> ~ integer (Q2R q).
Proof.
  intros H [k E]; rewrite <- Q2R_integer in E; apply eqR_Qeq in E; unfold Qeq in E; simpl in E.
  unfold fractional in H; rewrite Z.mul_1_r in E; now rewrite E, Z.mod_mul in H.
Qed.

(** * Ranges *)

Lemma in_integers a b k : In k (integers a b) <-> (a <= k < b)%Z.
Proof.
  unfold integers; rewrite in_map_iff; split.
  - intros (n & <- & H%in_seq); lia.
  - exists (Z.to_nat (k - a)); rewrite in_seq; lia.
Qed.

Lemma ceiling_below x k : (- Int_part (- x) <= k)%Z <-> x <= IZR k.
Proof.
  destruct (base_Int_part (- x)); split; intro L.
  - apply IZR_le in L; rewrite opp_IZR in L; lra.
  - apply Z.lt_succ_r, lt_IZR; rewrite opp_IZR, succ_IZR; lra.
Qed.

Lemma in_places low high j : In j (places low high) <-> range low high j.
Proof.
  unfold places; rewrite in_map_iff; split.
  - intros (k & <- & [L%ceiling_below H]%in_integers); repeat split; auto.
    apply Rnot_le_lt; rewrite <- ceiling_below; lia.
  - intros ([k ->] & L & H%Rlt_not_le); exists k; rewrite in_integers.
    rewrite <- ceiling_below in L, H; split; [easy | lia].
Qed.

Lemma places_IZR a b : places (IZR a) (IZR b) = map IZR (integers a b).
Proof. unfold places; now rewrite <- !opp_IZR, !Int_part_IZR, !Z.opp_involutive. Qed.

Lemma places_empty low high : high <= low -> places low high = [].
Proof.
  intro H; destruct places as [|j l] eqn:E; auto.
  destruct (proj1 (in_places low high j)); [rewrite E; now left | lra].
Qed.

Lemma places_last low high : integer low -> integer high -> low < high ->
  places low high = places low (high - 1) ++ [high - 1].
Proof.
  intros [a ->] [b ->] H%lt_IZR; rewrite <- minus_IZR, !places_IZR; unfold integers.
  replace (Z.to_nat (b - a)) with (S (Z.to_nat (b - 1 - a))) by lia.
  rewrite seq_S, !map_app; simpl; do 3 f_equal; lia.
Qed.

Lemma places_distinct low high : NoDup (places low high).
Proof.
  apply FinFun.Injective_map_NoDup; [exact eq_IZR |].
  apply FinFun.Injective_map_NoDup; [intros x y; lia | apply seq_NoDup].
Qed.

(** * Powers *)

Lemma power_positive x y : 0 < x -> power x y = exp (y * ln x).
Proof. intro; unfold power; now rewrite when_true. Qed.

Lemma power_integer x k : power x (IZR k) = powerRZ x k.
Proof.
  unfold power; destruct (Rlt_dec 0 x).
  - now rewrite when_true, powerRZ_Rpower.
  - now rewrite when_false, when_true, Int_part_IZR.
Qed.

Lemma power_0 x : power x 0 = 1.
Proof. apply (power_integer x 0). Qed.

Lemma power_1 x : power x 1 = x.
Proof. rewrite power_integer; simpl; ring. Qed.

Lemma power_fractional x y : x <= 0 -> ~ integer y -> power x y = 0.
Proof. intros; unfold power; rewrite !when_false; auto; lra. Qed.

Lemma power_of_0 y : y <> 0 -> power 0 y = 0.
Proof.
  intro H; destruct (classic (integer y)) as [[k ->] | N]; [| apply power_fractional; auto; lra].
  rewrite power_integer; destruct k; simpl; [lra | |]; rewrite pow_i, ?Rinv_0; auto; lia.
Qed.

Lemma power_nonnegative x y : 0 <= x -> 0 <= power x y.
Proof.
  intros [H | <-]; [rewrite power_positive by easy; left; apply exp_pos |].
  destruct (Req_dec y 0) as [-> |]; [rewrite power_0 | rewrite power_of_0]; lra.
Qed.

Lemma power_mult x y e : 0 <= x -> 0 <= y -> power (x * y) e = power x e * power y e.
Proof.
  destruct (Req_dec e 0) as [-> | N]; [rewrite !power_0; lra |].
  intros [X | <-] [Y | <-]; rewrite ?Rmult_0_l, ?Rmult_0_r, ?power_of_0 by easy; try ring.
  rewrite !power_positive, ln_mult, <- exp_plus by nra; f_equal; ring.
Qed.

Lemma power_of_1 e : power 1 e = 1.
Proof. now rewrite power_positive, ln_1, Rmult_0_r, exp_0 by lra. Qed.

Lemma power_power x a b : 0 <= x -> power (power x a) b = power x (a * b).
Proof.
  intros [X | <-].
  - rewrite !(power_positive x), power_positive, ln_exp by auto using exp_pos; f_equal; ring.
  - destruct (Req_dec a 0) as [-> | A]; [now rewrite Rmult_0_l, power_0, power_of_1 |].
    destruct (Req_dec b 0) as [-> | B]; [now rewrite Rmult_0_r, !power_0 |].
    rewrite !power_of_0; auto.
Qed.

Lemma power_abs x y : power_defined x y -> Rabs (power x y) = power (Rabs x) y.
Proof.
  intro D; destruct (Rle_dec 0 x); [now rewrite !Rabs_pos_eq by auto using power_nonnegative |].
  destruct D as [| [| [_ [k ->]]]]; try lra; rewrite !power_integer.
  destruct k; simpl; now rewrite ?Rabs_R1, ?Rabs_inv, ?RPow_abs.
Qed.

Lemma power_half x : power x (1 / 2) = sqrt x.
Proof.
  destruct (Rlt_dec 0 x).
  - unfold power; rewrite when_true, <- Rpower_sqrt by easy; f_equal; lra.
  - rewrite sqrt_neg_0 by lra; apply power_fractional; [lra | now apply (not_integer (1 # 2))].
Qed.
