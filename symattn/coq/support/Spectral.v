(** The greatest value of u.Au on unit vectors bounds the form, and is attained. *)

Require Export Symattn.Sums.

Section Cube.
  (** Vectors whose entries are all from -1 to 1. *)
  Definition cube (u : R -> R) := forall j, Rabs (u j) <= 1.
  Definition close d (u v : R -> R) := cube u /\ cube v /\ forall j, Rabs (u j - v j) <= d.

  (** F is bounded and Lipschitz on the cube. *)
  Definition tame (F : (R -> R) -> R) := exists L, 0 < L /\
    (forall u, cube u -> Rabs (F u) <= L) /\ forall d u v, close d u v -> Rabs (F u - F v) <= L * d.

  Lemma close_nonnegative {d u v} : close d u v -> 0 <= d.
  Proof. intros (_ & _ & H); eapply Rle_trans; [apply Rabs_pos | apply (H 0)]. Qed.

  Ltac by_abs := unfold Rabs in *; repeat destruct Rcase_abs; try lra; nra.

  Lemma tame_constant c : tame (fun _ => c).
  Proof. exists (Rabs c + 1); repeat split; [| intros | intros d u v ?%close_nonnegative]; by_abs. Qed.

  Lemma tame_entry j : tame (fun u => u j).
  Proof. exists 1; repeat split; [lra | auto | intros d u v H; rewrite Rmult_1_l; apply H]. Qed.

  Lemma tame_abs F : tame F -> tame (fun u => Rabs (F u)).
  Proof.
    intros (L & P & B & C); exists L; repeat split; auto; intros; [rewrite Rabs_Rabsolu; auto |].
    eapply Rle_trans; [apply Rabs_triang_inv2 | auto].
  Qed.

  Lemma tame_plus F G : tame F -> tame G -> tame (fun u => F u + G u).
  Proof.
    intros (L & P & B & C) (M & Q & D & E); exists (L + M); repeat split; [lra | |].
    - intros u U; generalize (B u U) (D u U); clear; by_abs.
    - intros d u v U; generalize (C d u v U) (E d u v U); clear; by_abs.
  Qed.

  Lemma tame_mult F G : tame F -> tame G -> tame (fun u => F u * G u).
  Proof.
    assert (Bound : forall x y a b, Rabs x <= a -> Rabs y <= b -> Rabs (x * y) <= a * b)
      by (intros; rewrite Rabs_mult; apply Rmult_le_compat; auto using Rabs_pos).
    intros (L & P & B & C) (M & Q & D & E); exists (2 * L * M); repeat split; [nra | |].
    - intros u U; generalize (Bound _ _ _ _ (B u U) (D u U)); nra.
    - intros d u v H; pose proof H as (U & V & _).
      generalize (Bound _ _ _ _ (B u U) (E d u v H)) (Bound _ _ _ _ (C d u v H) (D v V)); clear; by_abs.
  Qed.

  Lemma tame_sum low high (F : (R -> R) -> R -> R) :
    (forall j, tame (fun u => F u j)) -> tame (fun u => sum low high (F u)).
  Proof. intro H; unfold sum; induction places; simpl; auto using tame_constant, tame_plus. Qed.

  Definition with_entry (u : R -> R) j t k := if Req_EM_T k j then Rmax (-1) (Rmin t 1) else u k.

  Lemma with_entry_close u j s t : cube u -> close (Rabs (s - t)) (with_entry u j s) (with_entry u j t).
  Proof.
    intro U; repeat split; intro k; unfold with_entry; destruct Req_EM_T; auto;
      unfold Rmax, Rmin; repeat destruct Rle_dec; by_abs.
  Qed.

  (** The greatest value over one entry is a tame function of the others. *)
  Lemma best_entry F j : tame F -> exists G, tame G /\ forall u, cube u ->
    (exists t, G u = F (with_entry u j t)) /\ forall t, F (with_entry u j t) <= G u.
  Proof.
    intros (L & P & B & C).
    set (S u v := exists t, v = F (with_entry u j t)); set (G u := Rbar.real (Lub.Lub_Rbar (S u))).
    assert (Best : forall u, cube u ->
              (exists t, G u = F (with_entry u j t)) /\ forall t, F (with_entry u j t) <= G u).
    { intros u U; destruct (continuity_ab_maj (fun t => F (with_entry u j t)) (-1) 1) as (m & M & _).
      - lra.
      - intros t _ e E; exists (e / L); split; [now apply Rdiv_lt_0_compat |]; intros s [_ Near].
        eapply Rle_lt_trans; [apply C, with_entry_close, U |]; simpl in Near; unfold R_dist in Near.
        replace e with (L * (e / L)) by (field; lra); nra.
      - assert (Top : forall t, F (with_entry u j t) <= F (with_entry u j m)).
        { intro t; set (s := Rmax (-1) (Rmin t 1)).
          assert (H : -1 <= s <= 1 /\ Rmax (-1) (Rmin s 1) = s)
            by (unfold s, Rmax, Rmin; repeat destruct Rle_dec; lra).
          generalize (M s (proj1 H)); unfold with_entry at 1; now rewrite (proj2 H). }
        replace (G u) with (F (with_entry u j m)); [eauto |].
        unfold G; rewrite (Lub.is_lub_Rbar_unique _ (Rbar.Finite (F (with_entry u j m)))); [easy |].
        split; [intros v [t ->]; apply Top | intros b H; apply H; now exists m]. }
    exists G; split; auto; exists L; repeat split; auto.
    - intros u U; destruct (Best u U) as [[t ->] _]; now apply B, (with_entry_close u j t t).
    - intros d u v H; pose proof H as (U & V & D); pose proof (close_nonnegative H).
      assert (Near : forall t, close d (with_entry u j t) (with_entry v j t)).
      { intro t; repeat split; try now apply (with_entry_close _ j t t).
        intro k; unfold with_entry; destruct Req_EM_T; auto; now rewrite Rminus_eq_0, Rabs_R0. }
      destruct (Best u U) as [[s Es] Bu], (Best v V) as [[t Et] Bv].
      generalize (Bu t) (Bv s) (C _ _ _ (Near s)) (C _ _ _ (Near t)); rewrite Es, Et; clear; by_abs.
  Qed.

  (** The entries at these places can be chosen so that F is greatest. *)
  Lemma best_entries l : forall F, tame F -> exists u, cube u /\
    forall v, cube v -> (forall j, ~ In j l -> v j = 0) -> F v <= F u.
  Proof.
    assert (Same : forall F u v, tame F -> cube u -> cube v -> (forall j, u j = v j) -> F u = F v).
    { intros F u v (L & _ & _ & C) U V E; enough (H : close 0 u v) by (apply C in H; by_abs).
      repeat split; auto; intro; rewrite E; by_abs. }
    assert (Origin : cube (fun _ => 0)) by (intro; by_abs).
    induction l as [| j l IH]; intros F T; [exists (fun _ => 0); split; auto; right; auto |].
    destruct (best_entry F j T) as (G & TG & Best), (IH G TG) as (u & U & Top).
    destruct (Best u U) as [[t E] _]; exists (with_entry u j t); split;
      [now apply (with_entry_close u j t t) |].
    intros v V Zeros; pose proof (proj1 (with_entry_close v j 0 0 V)) as W; rewrite <- E.
    rewrite (Same F v (with_entry (with_entry v j 0) j (v j))); auto.
    - eapply Rle_trans; [now apply Best | apply Top; auto]; intros k K; unfold with_entry.
      destruct Req_EM_T; [unfold Rmax, Rmin; repeat destruct Rle_dec; lra |].
      apply Zeros; simpl; intuition.
    - now apply (with_entry_close _ j (v j) 0).
    - intro k; unfold with_entry; destruct Req_EM_T as [-> |]; auto; specialize (V j).
      unfold Rmax, Rmin; repeat destruct Rle_dec; by_abs.
  Qed.
End Cube.

Section Form.
  Variables (n : R) (A : R -> R -> R).
  Hypothesis N : size n.
  Let form u := dot n u (fun j => dot n (A j) u).
  Let length u := sum 0 n (fun j => u j ^ 2).

  Lemma sum_alike f g : (forall j, In j (places 0 n) -> f j = g j) -> sum 0 n f = sum 0 n g.
  Proof. intro; unfold sum; f_equal; now apply map_ext_in. Qed.

  Lemma squares_below u : 0 <= length u /\ forall j, In j (places 0 n) -> u j ^ 2 <= length u.
  Proof.
    unfold length, sum; induction places as [| k l [P IH]]; simpl in *; split; try easy; try nra.
    intros j [-> | J%IH]; nra.
  Qed.

  Lemma rescaled c u v : (forall j, In j (places 0 n) -> v j = c * u j) ->
    form v = c ^ 2 * form u /\ length v = c ^ 2 * length u.
  Proof.
    assert (Scale : forall c f, c * sum 0 n f = sum 0 n (fun j => c * f j))
      by (intros; symmetry; apply total_scaled).
    intro E; unfold form, length, dot; rewrite !Scale; split; apply sum_alike; intros j J;
      rewrite E by easy; [| ring].
    rewrite (sum_alike _ (fun k => c * (A j k * u k))), <- Scale; [ring |].
    intros k K; rewrite E by easy; ring.
  Qed.

  (** A unit vector, cut off outside the range. *)
  Lemma into_cube u : length u = 1 -> exists v, cube v /\ (forall j, ~ In j (places 0 n) -> v j = 0)
                                                /\ form v = form u /\ length v = 1.
  Proof.
    intro U; set (v j := if In_dec Req_EM_T j (places 0 n) then u j else 0); exists v.
    destruct (rescaled 1 u v) as [-> ->]; [intros; unfold v; destruct in_dec; [ring | easy] |].
    repeat split; try lra; intro j; unfold v; destruct in_dec as [J |]; try easy; [| rewrite Rabs_R0; lra].
    apply (squares_below u) in J; apply Rabs_le; nra.
  Qed.

  Lemma tame_form : tame form /\ tame length.
  Proof.
    split; repeat first [ apply tame_sum; intro | apply tame_entry | apply tame_constant
                        | apply tame_mult ].
  Qed.

  Lemma supremum : is_lub (fun v => exists u, length u = 1 /\ v = form u) (top_eigenvalue n A).
  Proof.
    set (S v := exists u, length u = 1 /\ v = form u); destruct (completeness S) as [m [Upper Least]].
    - destruct tame_form as [(L & _ & B & _) _]; exists L; intros x (u & U & ->).
      destruct (into_cube u U) as (v & V%B & _ & <- & _); eapply Rle_trans; [apply Rle_abs | easy].
    - set (u j := if Req_EM_T j 0 then 1 else 0); exists (form u), u; split; auto.
      unfold length, sum; rewrite (total_single _ 0); unfold u; intros;
        try destruct Req_EM_T; try lra; [apply places_distinct |].
      apply in_places; unfold range, size in *; intuition (auto; lra).
    - replace (top_eigenvalue n A) with m; [easy |]; unfold top_eigenvalue.
      rewrite (Lub.is_lub_Rbar_unique _ (Rbar.Finite m)); [easy |]; split; [exact Upper |].
      intros [b | |] H; simpl; auto.
      assert (m <= m - 1); [apply Least; intros x X%H; easy | lra].
  Qed.

  Lemma form_below u : form u <= top_eigenvalue n A * length u.
  Proof.
    destruct (squares_below u) as [[P | Z] B].
    - pose proof (sqrt_lt_R0 _ P); pose proof (sqrt_sqrt (length u) ltac:(lra)) as E.
      set (r := sqrt (length u)) in *; set (v j := u j / r).
      destruct (rescaled r v u) as [-> L]; [intros; unfold v; field; lra |].
      assert (form v <= top_eigenvalue n A) by (apply supremum; exists v; split; auto; nra); nra.
    - destruct (rescaled 0 u u) as [-> ->]; [intros j J%B; nra | lra].
  Qed.

  (** This penalty is never positive, and its greatest value on the cube is 0. *)
  Lemma form_attained : exists u, length u = 1 /\ top_eigenvalue n A = form u.
  Proof.
    set (m := top_eigenvalue n A); set (F u := form u + - m * length u + -1 * Rabs (length u + -1)).
    destruct (best_entries (places 0 n) F) as (u & _ & Best).
    { destruct tame_form; unfold F; auto 7 using tame_plus, tame_mult, tame_abs, tame_constant. }
    assert (H : m <= m + F u).
    { apply supremum; intros x (w & W & ->); destruct (into_cube w W) as (v & V & Z & <- & L).
      generalize (Best v V Z); unfold F at 1; rewrite L; pose proof (Rabs_R0).
      replace (1 + -1) with 0; lra. }
    exists u; pose proof (form_below u) as B; fold m in B; unfold F, Rabs in H.
    assert (length u = 1) by (destruct Rcase_abs; lra); split; auto; destruct Rcase_abs; nra.
  Qed.
End Form.

Notation Form n A u :=
  (Sum Zero n (fun j => Mul (u j) (Sum Zero n (fun k => Mul (A j k) (u k))))).
Notation Length n u := (Sum Zero n (fun j => Pow (u j) 2)).

Lemma form_defined {n A} u : defined (Top n A) -> All Zero n (fun j => defined (u j)) ->
  defined (Form n A u) /\ defined (Length n u).
Proof. intros [[N _] D] U; repeat split; auto; now apply D. Qed.

Lemma top_bound {n A} u : defined (Top n A) -> All Zero n (fun j => defined (u j)) ->
  compares (Mul (Top n A) (Length n u)) GE (Form n A u).
Proof.
  intros D U; destruct (form_defined u D U); split; [now split | split; auto].
  generalize (form_below _ (fun j => values (A (real j))) (proj2 (proj1 D)) (values u)).
  simpl; unfold values; simpl; rewrite Q2R_integer; apply Rle_ge.
Qed.

Lemma top_attained (P : Prop) {n A} : defined (Top n A) ->
  (forall u, agree (Length n (Entry u)) One -> agree (Top n A) (Form n A (Entry u)) -> P) -> P.
Proof.
  intros D H; destruct (form_attained _ (fun j => values (A (real j))) (proj2 (proj1 D))) as (u & L & F).
  destruct (form_defined (Entry u) D); [intros j W; apply W |].
  apply (H u); do 2 (split; [easy |]); simpl; unfold values; simpl; now rewrite !Q2R_integer.
Qed.

Lemma Top_ext {n} A B : is_size n ->
  All Zero n (fun j => All Zero n (fun k => A j k = B j k)) -> Top n A = Top n B.
Proof.
  intros [N _] E; apply term_eq.
  - simpl; split; intros [S D]; split; auto; intros j J k K; [rewrite <- E | rewrite E]; auto; now apply D.
  - assert (F : forall u, dot (val n) u (fun j => dot (val n) (values (A (real j))) u)
                          = dot (val n) u (fun j => dot (val n) (values (B (real j))) u)).
    { intro u; apply sum_alike; intros j J; f_equal; apply sum_alike; intros k K.
      rewrite <- Q2R_integer in J, K; unfold values; rewrite E; auto; now apply within_real. }
    simpl; unfold top_eigenvalue; f_equal; apply Lub.Lub_Rbar_eqset; intro; now setoid_rewrite F.
Qed.

Lemma Top_refines {n} A B : All Zero n (fun j => All Zero n (fun k => refines (A j k) (B j k))) ->
  refines (Top n A) (Top n B).
Proof.
  intros E D; apply eq_agree; auto; apply Top_ext; [apply D |].
  intros j J k K; now apply agree_eq, E, (Top_each D).
Qed.

(** * Small matrices, whose greatest eigenvalue has a formula *)

Lemma Top_one A : defined (A Zero Zero) -> agree (Top One A) (A Zero Zero).
Proof.
  intro D; assert (N : size (val One)) by apply (Num_size 1); split; [| split; auto].
  - split; [apply Num_size | now repeat (apply All_written; split; [| easy])].
  - cbn [val Top]; destruct (form_attained _ (fun j => values (A (real j))) N) as (u & L & ->).
    revert L; unfold dot, sum, values, Num; cbn [val real]; rewrite !Q2R_integer, places_IZR.
    change (integers 0 1) with [0%Z]; simpl; intros L%(f_equal (Rmult (val (A (real 0) (real 0))))); lra.
Qed.

Lemma top_of_two A (a := A 0 0) (d := A 1 1) (s := A 0 1 + A 1 0) :
  top_eigenvalue 2 A = (a + d + sqrt ((a - d) ^ 2 + s ^ 2)) / 2.
Proof.
  assert (N : size 2) by (split; [auto | lra]).
  set (m := top_eigenvalue 2 A); set (p := m - a); set (q := m - d).
  assert (Above : forall x y, 0 <= p * x ^ 2 + q * y ^ 2 - s * x * y).
  { intros x y; generalize (form_below 2 A N (fun j => x + j * (y - x))); fold m.
    unfold dot, sum, p, q, s, a, d; rewrite places_IZR; change (integers 0 2) with [0%Z; 1%Z].
    simpl; lra. }
  destruct (form_attained 2 A N) as (u & L & E); fold m in E.
  unfold dot, sum in *; rewrite places_IZR in *; change (integers 0 2) with [0%Z; 1%Z] in *.
  simpl in L, E; set (x := u 0) in *; set (y := u 1) in *.
  assert (Z : p * x ^ 2 + q * y ^ 2 - s * x * y = 0) 
    by (generalize (f_equal (Rmult m) L); unfold p, q, s, a, d; lra).
  assert (P : 0 <= p) by (generalize (Above 1 0); lra); assert (Q : 0 <= q) by (generalize (Above 0 1); lra).
  assert (Singular : 4 * p * q = s ^ 2).
  { apply Rle_antisym.
    - pose proof (pow2_ge_0 (2 * p * x - s * y)); pose proof (pow2_ge_0 (2 * q * y - s * x)).
      generalize (f_equal (Rmult (p + q)) Z) (f_equal (Rmult (4 * p * q - s ^ 2)) L); lra.
    - assert (0 <= (p + q) * (4 * p * q - s ^ 2)) by (generalize (Above s (2 * p)) (Above (2 * q) s); lra).
      destruct (Rlt_dec 0 (p + q)); [nra |]; generalize (Above 1 1) (Above 1 (-1)); intros.
      replace s with 0 by lra; nra. }
  replace ((a - d) ^ 2 + s ^ 2) with ((p + q) ^ 2) by (unfold p, q in *; lra).
  rewrite sqrt_pow2 by lra; unfold p, q; lra.
Qed.

Lemma Top_two A (a := A Zero Zero) (b := A Zero One) (c := A One Zero) (d := A One One) :
  defined a -> defined b -> defined c -> defined d ->
  Top (Num (2 # 1)) A
  = Mul (Add (Add a d) (Power (Add (Pow (Sub a d) 2) (Pow (Add b c) 2)) (Num (1 # 2)))) (Num (1 # 2)).
Proof.
  intros; apply agree_eq; split; [| split].
  - split; [apply Num_size | apply All_written; repeat split; now apply All_written].
  - repeat split; auto; unfold power_defined; cbn [val Add Pow Num real].
    change (N.to_nat 2) with 2%nat; change (Q2R (1 # 2)) with (1 / 2).
    generalize (pow2_ge_0 (val a + val (Neg d))) (pow2_ge_0 (val b + val c)); lra.
  - cbn [val Top Num real]; rewrite Q2R_integer, top_of_two; unfold values.
    rewrite <- (Q2R_integer 0), <- (Q2R_integer 1); fold (Num (0 # 1)) (Num (1 # 1)) a b c d.
    cbn [val Mul Add Power Pow Num real]; change (Q2R (1 # 2)) with (1 / 2).
    rewrite power_half, Q2R_integer; replace (val a + -1 * val d) with (val a - val d) by ring.
    change (N.to_nat 2) with 2%nat; lra.
Qed.
