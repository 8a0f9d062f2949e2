(** The arrays of a counterexample, as runs of equal entries. A long range goes run by run. *)

Require Export Symattn.Sums.
Require Import PropExtensionality.

(** Each run is the subscript before which it ends, and its entry. *)
Fixpoint lookup {A} (other : A) (runs : list (Z * A)) k :=
  match runs with [] => other | (e, x) :: rest => if (k <? e)%Z then x else lookup other rest k end.

Definition table runs j := val (lookup Zero runs (Int_part j)).
Definition table2 rows j := table (lookup [] rows (Int_part j)).

Lemma table_entry runs j : defined (lookup Zero runs j) ->
  Entry (table runs) (Num (j # 1)) = lookup Zero runs j.
Proof. intro; apply term_eq; expose; unfold table; now rewrite ?Int_part_IZR. Qed.

Lemma table2_entry rows j k : defined (lookup Zero (lookup [] rows j) k) ->
  Entry2 (table2 rows) (Num (j # 1)) (Num (k # 1)) = lookup Zero (lookup [] rows j) k.
Proof. intro; apply term_eq; expose; unfold table2, table; now rewrite ?Int_part_IZR. Qed.

(** * What is the same all along a run *)

Local Notation At a := (Num (a # 1)).

Definition alike {A} (f : term -> A) a b := All (At a) (At b) (fun j => f j = f (At a)).

Lemma within_run a b j : within (At a) (At b) j <-> exists k, At k = j /\ (a <= k < b)%Z.
Proof.
  rewrite within_numbers; unfold numbers; rewrite in_map_iff; now setoid_rewrite in_integers.
Qed.

Lemma run_of_one {A} (f : term -> A) {a b j} :
  within (At a) (At b) j -> (b =? a + 1)%Z = true -> f j = f (At a).
Proof. intros (k & <- & K)%within_run E%Z.eqb_eq; now replace k with a by lia. Qed.

Definition unbroken {A} a b : list (Z * A) -> bool :=
  forallb (fun run => (fst run <=? a) || (b <=? fst run))%Z%bool.

Lemma lookup_run {A} (other : A) runs a b k :
  unbroken a b runs = true -> (a <= k < b)%Z -> lookup other runs k = lookup other runs a.
Proof.
  intros U K; induction runs as [| [e x] rest IH]; simpl in *; auto.
  apply andb_prop in U as [E%Bool.orb_prop U]; rewrite !Z.leb_le in E; rewrite IH by easy.
  destruct (Z.ltb_spec k e), (Z.ltb_spec a e); auto; lia.
Qed.

Ltac at_a_place :=
  intros (i & <- & I)%within_run U; apply term_eq; expose; [easy |];
  unfold table2, table; rewrite !Int_part_IZR.

Lemma table_run runs {a b j} : within (At a) (At b) j -> unbroken a b runs = true ->
  Entry (table runs) j = Entry (table runs) (At a).
Proof. at_a_place; now rewrite (lookup_run _ _ a b i). Qed.

Lemma rows_run rows k {a b j} : within (At a) (At b) j -> unbroken a b rows = true ->
  Entry2 (table2 rows) j k = Entry2 (table2 rows) (At a) k.
Proof. at_a_place; now rewrite (lookup_run _ _ a b i). Qed.

Lemma columns_run rows k {a b j} : within (At a) (At b) j ->
  forallb (fun row => unbroken a b (snd row)) rows = true ->
  Entry2 (table2 rows) k j = Entry2 (table2 rows) k (At a).
Proof.
  at_a_place; rewrite (lookup_run _ _ a b i); auto.
  induction rows as [| [e row] rest IH]; simpl in *; auto.
  apply andb_prop in U as []; destruct Z.ltb; auto.
Qed.

(** A run that lies to one side of a number. *)
Lemma run_below {a b j c k} : within (At a) (At b) j -> agree c (At k) -> (b <=? k)%Z = true ->
  compares j LT c /\ compares c GT j.
Proof.
  intros (i & <- & I)%within_run ->%agree_eq K%Z.leb_le.
  assert (IZR i < IZR k) by (apply IZR_lt; lia); plainly.
Qed.

Lemma run_above {a b j c k} : within (At a) (At b) j -> agree c (At k) -> (k <? a)%Z = true ->
  compares j GT c /\ compares c LT j.
Proof.
  intros (i & <- & I)%within_run ->%agree_eq K%Z.ltb_lt.
  assert (IZR k < IZR i) by (apply IZR_lt; lia); plainly.
Qed.

Definition on_one_side s t := fact s LT /\ fact t LT \/ fact s GT /\ fact t GT.

Lemma fact_alike S {s t} : on_one_side s t -> fact s S = fact t S.
Proof. unfold on_one_side; intro; apply propositional_extensionality; each_sign; plainly. Qed.

Lemma Cond_alike S {s t a b c d} : on_one_side s t -> a = c -> b = d -> Cond S s a b = Cond S t c d.
Proof.
  intros H -> ->; unfold Cond; rewrite !(fact_alike _ H); unfold on_one_side in H.
  f_equal; f_equal; apply propositional_extensionality; each_sign; plainly.
Qed.

(** A subscript is guarded by roots, which are defined if it is in range. *)
Lemma Given_alike e {s t a b} : on_one_side s t -> a = b ->
  Given a (Power s e) = Given b (Power t e).
Proof.
  unfold on_one_side; intros H ->; apply term_eq; [| easy].
  expose; unfold power_defined; intuition lra.
Qed.

Lemma fact_of_zero {t S} : compares t S Zero -> fact t S.
Proof. plainly. Qed.

(** * A range's first run *)

Lemma All_run (P : term -> Prop) a b c :
  alike P a b -> P (At a) -> All (At b) (At c) P -> All (At a) (At c) P.
Proof.
  intros E H Rest j (k & <- & K)%within_run; destruct (Z.ltb_spec k b); [rewrite E | apply Rest];
    auto; apply within_run; exists k; split; auto; lia.
Qed.

Lemma integers_first a c : (a < c)%Z -> integers a c = a :: integers (a + 1) c.
Proof.
  intro; unfold integers; replace (Z.to_nat (c - a)) with (S (Z.to_nat (c - (a + 1)))) by lia.
  cbn [seq map]; rewrite <- seq_shift, map_map; f_equal; [| apply map_ext; intro]; lia.
Qed.

Lemma values_of_run {A} (f : term -> A) x c n : forall a b,
  b = (a + Z.of_nat n)%Z -> (b <= c)%Z -> (forall k, (a <= k < b)%Z -> f (At k) = x) ->
  map f (numbers a c) = repeat x n ++ map f (numbers b c).
Proof.
  unfold numbers; induction n as [| n IH]; intros a b B C E; [now replace b with a by lia |].
  rewrite integers_first by lia; cbn [map repeat app]; rewrite E, (IH _ b); auto; try lia.
  intros; apply E; lia.
Qed.

Lemma first_run (f : term -> term) a p c (b := (a + Zpos p)%Z) :
  alike f a b -> (b <=? c)%Z = true ->
  map f (numbers a c) = repeat (f (At a)) (Pos.to_nat p) ++ map f (numbers b c).
Proof.
  intros E C%Z.leb_le; apply values_of_run; try lia; intros k K; apply E, within_run; eauto.
Qed.

Lemma repeated_sum x rest n :
  fold_right Add rest (repeat x (S n)) = Add (Mul (At (Z.of_nat (S n))) x) rest.
Proof.
  induction n as [| n IH]; [apply term_eq; plainly |].
  change (repeat x (S (S n))) with (x :: repeat x (S n)); cbn [fold_right]; rewrite IH.
  rewrite (Nat2Z.inj_succ (S n)); generalize (Z.of_nat (S n)); intro k.
  apply term_eq; expose; rewrite ?succ_IZR; [tauto | ring].
Qed.

Lemma repeated_product x rest n :
  fold_right Mul rest (repeat x (S n)) = Term (defined x /\ defined rest) (val x ^ S n * val rest).
Proof.
  induction n as [| n IH]; [apply term_eq; plainly |].
  change (repeat x (S (S n))) with (x :: repeat x (S n)); cbn [fold_right]; rewrite IH.
  apply term_eq; simpl; [tauto | ring].
Qed.

Lemma Sum_run f a p c (b := (a + Zpos p)%Z) : alike f a b -> (b <=? c)%Z = true ->
  Sum (At a) (At c) f = Add (Mul (At (Zpos p)) (f (At a))) (Sum (At b) (At c) f).
Proof.
  intros E C; rewrite !Sum_written, (first_run f a p c E C), fold_right_app.
  rewrite <- (positive_nat_Z p) at 2; destruct (Pos2Nat.is_succ p) as [n ->]; apply repeated_sum.
Qed.

Lemma Prod_run f a p c (b := (a + Zpos p)%Z) : alike f a b -> (b <=? c)%Z = true ->
  Prod (At a) (At c) f = Mul (Pow (f (At a)) (Npos p)) (Prod (At b) (At c) f).
Proof.
  intros E C; rewrite !Prod_written, (first_run f a p c E C), fold_right_app.
  unfold Pow, N.to_nat; destruct (Pos2Nat.is_succ p) as [n ->]; apply repeated_product.
Qed.
