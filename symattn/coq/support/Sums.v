(** Sums, products, greatest values and quantifiers over a range. *)

Require Export Symattn.Signs.
Require Import PropExtensionality FunctionalExtensionality.

Definition nonempty low high := defined low -> defined high -> within low high low.

Lemma size_nonempty {n} : is_size n -> nonempty Zero n.
Proof. intros H _ _; now apply within_first. Qed.

Lemma ordered_nonempty {low high} : whole low -> compares high GT low -> nonempty low high.
Proof. unfold nonempty, within, range; plainly. Qed.

Lemma Any_intro (P : term -> Prop) {low high j} : within low high j -> P j -> Any low high P.
Proof. now exists j. Qed.

Lemma Any_elim (Q : Prop) {low high P} : Any low high P -> All low high (fun j => P j -> Q) -> Q.
Proof. intros (j & W & H) A; eauto. Qed.

Lemma Any_weaken (Q : term -> Prop) {low high P} :
  Any low high P -> All low high (fun j => P j -> Q j) -> Any low high Q.
Proof. intros (j & W & H) A; exists j; auto. Qed.

Lemma some_natural_above x : exists n, x < INR n.
Proof.
  exists (Z.to_nat (up x)); rewrite INR_IZR_INZ.
  apply Rlt_le_trans with (IZR (up x)); [apply archimed | apply IZR_le; lia].
Qed.

Lemma range_induction low high P :
  (forall j, within low high j -> All low j P -> P j) -> All low high P.
Proof.
  intros Step j W; destruct (some_natural_above (val j - val low)) as [n N]; revert j W N.
  induction n as [| n IH]; intros j W N; [unfold within, range in W; simpl in N; lra |].
  apply Step; auto; intros k K; rewrite S_INR in N.
  pose proof (integer_step (val k) (val j)); apply IH; unfold within, range in *; intuition lra.
Qed.

(** * Bodies matter only inside the range *)

Lemma All_ext {low high} (P Q : term -> Prop) :
  All low high (fun j => P j = Q j) -> All low high P = All low high Q.
Proof.
  intro E; apply propositional_extensionality; split; intros H j W;
    [rewrite <- E | rewrite E]; auto.
Qed.

Lemma Any_ext {low high} (P Q : term -> Prop) :
  All low high (fun j => P j = Q j) -> Any low high P = Any low high Q.
Proof.
  intro E; apply propositional_extensionality; split; intros (j & W & H); exists j;
    [rewrite <- E | rewrite E]; auto.
Qed.

Lemma values_ext {low high} f g : defined low -> defined high ->
  All low high (fun j => val (f j) = val (g j)) ->
  forall x, In x (places (val low) (val high)) -> values f x = values g x.
Proof. intros L H E x I; now apply E, within_real. Qed.

Lemma Fold_ext op unit {low high} f g : defined low -> defined high ->
  All low high (fun j => f j = g j) -> Fold op unit low high f = Fold op unit low high g.
Proof.
  intros L H E; unfold Fold; f_equal.
  - do 2 f_equal; apply All_ext; intros j W; now rewrite E.
  - f_equal; apply map_ext_in, values_ext; auto; intros j W; now rewrite E.
Qed.

Lemma Fold_refines op unit {low high} f g : All low high (fun j => refines (f j) (g j)) ->
  refines (Fold op unit low high f) (Fold op unit low high g).
Proof.
  intros E D; apply eq_agree; auto; destruct D as (L & H & D).
  apply Fold_ext; auto; intros j W; now apply agree_eq, E, D.
Qed.

Lemma Fold_same op unit {low high} f g : All low high (fun j => agree (f j) (g j)) ->
  refines (Fold op unit low high f) (Fold op unit low high g).
Proof. intro E; apply Fold_refines; intros j W _; auto. Qed.

(** * A range that is given in numbers *)

Definition numbers a b := map (fun k => Num (k # 1)) (integers a b).

Lemma within_numbers a b j : within (Num (a # 1)) (Num (b # 1)) j <-> In j (numbers a b).
Proof.
  unfold within, numbers; simpl; rewrite <- in_places, !Q2R_integer, places_IZR, !in_map_iff; split.
  - intros (_ & _ & D & k & E & K); exists k; split; auto; apply agree_eq; plainly.
  - intros (k & <- & K); repeat split; exists k; plainly.
Qed.

Lemma All_written a b P :
  All (Num (a # 1)) (Num (b # 1)) P <-> fold_right and True (map P (numbers a b)).
Proof.
  unfold All; setoid_rewrite within_numbers.
  induction (numbers a b) as [| j l IH]; simpl; [easy | rewrite <- IH; intuition (subst; auto)].
Qed.

Lemma Any_written a b P :
  Any (Num (a # 1)) (Num (b # 1)) P <-> fold_right or False (map P (numbers a b)).
Proof.
  unfold Any; setoid_rewrite within_numbers.
  induction (numbers a b) as [| j l IH]; simpl; [| rewrite <- IH; clear IH]; firstorder (subst; auto).
Qed.

Lemma Fold_written op (Op : term -> term -> term) unit a b f :
  (forall x y, Op x y = Term (defined x /\ defined y) (op (val x) (val y))) ->
  Fold op (IZR unit) (Num (a # 1)) (Num (b # 1)) f
  = fold_right Op (Num (unit # 1)) (map f (numbers a b)).
Proof.
  intro E; apply term_eq; simpl.
  - rewrite All_written; induction (numbers a b); simpl; rewrite ?E; simpl; tauto.
  - rewrite !Q2R_integer, places_IZR; unfold numbers.
    induction (integers a b) as [| k l IH]; simpl; [now rewrite Q2R_integer |].
    rewrite E, IH; unfold Num; now rewrite (Q2R_integer k).
Qed.

Definition Sum_written a b f := Fold_written Rplus Add 0 a b f (fun _ _ => eq_refl).
Definition Prod_written a b f := Fold_written Rmult Mul 1 a b f (fun _ _ => eq_refl).

(** * The ends of a range *)

Lemma empty_range op unit {low high} f :
  compares high LE low -> agree (Fold op (IZR unit) low high f) (Num (unit # 1)).
Proof.
  intros (H & L & E); repeat split; auto; simpl in *.
  - unfold All, within, range; intros; lra.
  - now rewrite places_empty, Q2R_integer.
Qed.

Notation Before n := (Add n (Num (-1 # 1))).

Lemma last_term op unit low high f :
  (forall x y z, op x (op y z) = op (op x y) z) -> (forall x, op x unit = op unit x) ->
  whole low -> whole high -> compares high GT low -> defined (Fold op unit low high f) ->
  (defined (Fold op unit low (Before high) f) /\ defined (f (Before high))) /\
  val (Fold op unit low high f) = op (val (Fold op unit low (Before high) f)) (val (f (Before high))).
Proof.
  intros Assoc Unit WL WH (H & L & Less) (_ & _ & D); specialize (WL L); specialize (WH H).
  assert (W : within low high (Before high)).
  { pose proof (integer_step _ _ WL WH Less); unfold within, range; plainly. }
  split; [split; [repeat split; auto | auto] |].
  - intros j J; apply D; unfold within, range in *; plainly.
  - rewrite <- (values_at f W); expose; rewrite places_last by easy.
    change (val high + -1) with (val high - 1).
    induction (places (val low) (val high - 1)) as [| x l IH]; simpl; now rewrite ?IH, ?Assoc.
Qed.

Lemma Sum_last {low high} f : whole low -> whole high -> compares high GT low ->
  refines (Sum low high f) (Add (Sum low (Before high) f) (f (Before high))).
Proof. intros L H C D; split; auto; apply (last_term Rplus); auto; intros; ring. Qed.

Lemma Prod_last {low high} f : whole low -> whole high -> compares high GT low ->
  refines (Prod low high f) (Mul (Prod low (Before high) f) (f (Before high))).
Proof. intros L H C D; split; auto; apply (last_term Rmult); auto; intros; ring. Qed.

(** * Sums are linear *)

Notation total f l := (fold_right Rplus 0 (map f l)).

Lemma total_plus (f g : R -> R) l : total (fun x => f x + g x) l = total f l + total g l.
Proof. induction l; simpl; lra. Qed.

Lemma total_scaled c (f : R -> R) l : total (fun x => c * f x) l = c * total f l.
Proof. induction l as [| x l IH]; simpl; rewrite ?IH; ring. Qed.

Lemma total_zero (f : R -> R) l : (forall x, In x l -> f x = 0) -> total f l = 0.
Proof. induction l as [| x l IH]; simpl; intro H; rewrite ?H, ?IH; auto; ring. Qed.

Lemma total_single (f : R -> R) p l :
  NoDup l -> In p l -> (forall x, In x l -> x <> p -> f x = 0) -> total f l = f p.
Proof.
  induction 1 as [| x l N _ IH]; simpl; [easy |]; intros [-> | I] Z.
  - rewrite total_zero; [ring | intros; apply Z; auto; congruence].
  - rewrite IH, (Z x); auto; [ring | congruence].
Qed.

Lemma Sum_add low high f g :
  refines (Sum low high (fun j => Add (f j) (g j))) (Add (Sum low high f) (Sum low high g)).
Proof.
  intro D; split; auto; destruct D as (L & H & D); split; [| apply (total_plus (values f))].
  repeat split; auto; intros j W; now apply D.
Qed.

Lemma Sum_scaled low high {c} f :
  defined c -> Sum low high (fun j => Mul c (f j)) = Mul c (Sum low high f).
Proof. intro C; apply term_eq; [simpl; unfold All; firstorder | apply (total_scaled _ (values f))]. Qed.

Lemma Sum_constant {low high c} : whole low -> whole high -> compares high GE low -> defined c ->
  agree (Sum low high (fun _ => c)) (Mul c (Sub high low)).
Proof.
  intros WL WH (H & L & C) D; repeat split; auto; [easy |]; expose.
  destruct (WL L) as [a A], (WH H) as [b B]; rewrite A, B in *; apply Rge_le, le_IZR in C.
  replace (IZR b + -1 * IZR a) with (INR (length (places (IZR a) (IZR b)))).
  - induction places as [| x l IH]; [simpl; ring |]; cbn [length]; rewrite S_INR; simpl.
    rewrite IH; unfold values; ring.
  - rewrite places_IZR; unfold integers.
    rewrite !map_length, seq_length, INR_IZR_INZ, Z2Nat.id, minus_IZR by lia; ring.
Qed.

Lemma Sum_single {low high p} f : within low high p ->
  All low high (fun j => compares j NE p -> agree (f j) Zero) -> refines (Sum low high f) (f p).
Proof.
  intros W Z D; split; auto; destruct D as (L & H & D); split; auto; rewrite <- (values_at f W).
  apply total_single; [apply places_distinct | now apply within_place |].
  intros x I%within_real N; auto; rewrite <- Q2R_integer; apply Z; auto; repeat split; auto; apply W.
Qed.

Lemma Sum_swap low high {low' high'} f : defined low' -> defined high' ->
  refines (Sum low high (fun j => Sum low' high' (f j)))
          (Sum low' high' (fun k => Sum low high (fun j => f j k))).
Proof.
  intros L' H' D; split; auto; destruct D as (L & H & D); split.
  - repeat split; auto; intros i W; now apply D.
  - simpl; unfold values; simpl; unfold values.
    induction (places (val low) (val high)) as [| x l IH]; simpl; [now rewrite total_zero |].
    now rewrite IH, total_plus.
Qed.

(** * What each term has, the whole has *)

Lemma Fold_closed (P : R -> Prop) op unit low high f :
  P unit -> (forall x y, P x -> P y -> P (op x y)) ->
  All low high (fun j => defined (f j) -> P (val (f j))) ->
  defined (Fold op unit low high f) -> P (val (Fold op unit low high f)).
Proof.
  intros U C E (L & H & D); simpl.
  assert (A : forall x, In x (places (val low) (val high)) -> P (values f x))
    by (intros; apply E, D; now apply within_real).
  induction places; simpl in *; auto.
Qed.

Lemma Sum_whole {low high} f : All low high (fun j => whole (f j)) -> whole (Sum low high f).
Proof. intros E D; apply Fold_closed; auto. Qed.

Lemma Prod_whole {low high} f : All low high (fun j => whole (f j)) -> whole (Prod low high f).
Proof. intros E D; apply Fold_closed; auto. Qed.

Lemma Sum_has S {low high} f :
  All low high (fun j => has (f j) S) -> has (Sum low high f) (union (plus S S) EQ).
Proof.
  intros E D; apply (Fold_closed (fun x => related _ x 0)); auto; [by_signs .. |].
  intros j W F; generalize (E j W F); by_signs.
Qed.

Lemma Prod_has S {low high} f :
  All low high (fun j => has (f j) S) -> has (Prod low high f) (union S GT).
Proof.
  intros E D; apply (Fold_closed (fun x => related _ x 0)); auto.
  - by_signs.
  - intros x y X Y; refine (related_subset _ _ _ _ _ (related_times _ _ _ _ X Y)); now each_sign.
  - intros j W F; apply related_union; left; now apply E.
Qed.

Lemma Sum_has_some S {low high} f : nonempty low high ->
  All low high (fun j => has (f j) S) -> has (Sum low high f) (plus S S).
Proof.
  intros N E (L & H & D); simpl; generalize (within_place (N L H)).
  assert (A : forall x, In x (places (val low) (val high)) -> related S (values f x) 0)
    by (intros; apply E, D; now apply within_real).
  destruct places as [| x l]; [easy | intros _]; revert x A.
  induction l as [| y l IH]; intros x A; generalize (A x (or_introl eq_refl)).
  - clear; by_signs.
  - generalize (IH y (fun z I => A z (or_intror I))); clear; by_signs.
Qed.

(** * Greatest values *)

Lemma Rmax_of_list d l : In (fold_right Rmax d l) (d :: l) /\ forall x, In x l -> x <= fold_right Rmax d l.
Proof.
  induction l as [| y l [I B]]; simpl in *; [tauto |]; split.
  - apply Rmax_case; tauto.
  - intros x [<- | X]; [apply Rmax_l | eapply Rle_trans; [apply B, X | apply Rmax_r]].
Qed.

Section Greatest.
  Context {low high : term} {test f : term -> term}.
  Local Notation G := (Greatest low high test f).

  Lemma greatest_spec : defined G ->
    Any low high (fun j => fact (test j) GT /\ agree G (f j)) /\
    All low high (fun j => fact (test j) GT -> compares G GE (f j)).
  Proof.
    intro D; pose proof (Greatest_1 D) as L; pose proof (Greatest_2 D) as H.
    pose proof D as (Each & i & I & TI); unfold agree, compares; cbn [val Greatest].
    unfold maximum_where; set (l := map _ _).
    assert (Mem : forall v, In v l <-> Any low high (fun j => fact (test j) GT /\ val (f j) = v)).
    { intro v; unfold l; rewrite in_map_iff; setoid_rewrite filter_In; split.
      - intros (x & E & X%within_real & T); auto; destruct Rlt_dec; [| easy].
        exists (real x); split; auto; split; auto; split; [now apply Each | easy].
      - intros (j & W & [_ T] & E); exists (val j); rewrite !(values_at _ W).
        destruct Rlt_dec; [auto using within_place | easy]. }
    destruct (Rmax_of_list (hd 0 l) l) as [Attained Bound]; split.
    - assert (In (val (f i)) l) by (apply Mem; now exists i).
      destruct (proj1 (Mem (fold_right Rmax (hd 0 l) l))) as (j & W & T & E).
      { destruct l; simpl in *; tauto. }
      exists j; do 3 (split; auto); split; [now apply Each | easy].
    - intros j W T; split; auto; split; [now apply Each |]; apply Rle_ge, Bound, Mem; now exists j.
  Qed.

  Lemma greatest_attained : defined G -> Any low high (fun j => fact (test j) GT /\ agree G (f j)).
  Proof. apply greatest_spec. Qed.

  Lemma greatest_bound : defined G -> All low high (fun j => fact (test j) GT -> compares G GE (f j)).
  Proof. apply greatest_spec. Qed.
End Greatest.

Lemma Greatest_of_all {low high} f : nonempty low high -> defined low -> defined high ->
  All low high (fun j => defined (f j)) -> defined (Greatest low high (fun _ => One) f).
Proof. intros N L H D; split; [intros j W; now split; auto | exists low; split; [auto | plainly]]. Qed.

Lemma Greatest_has S {low high} test f :
  All low high (fun j => has (f j) S) -> has (Greatest low high test f) S.
Proof. intros E D; destruct (greatest_attained D) as (j & W & _ & A); exact (has_agree A (E j W) D). Qed.

Lemma Greatest_whole {low high} test f :
  All low high (fun j => whole (f j)) -> whole (Greatest low high test f).
Proof. intros E D; destruct (greatest_attained D) as (j & W & _ & _ & F & ->); now apply E. Qed.

Lemma Greatest_refines {low high} test f test' f' :
  All low high (fun j => refines (test j) (test' j) /\ refines (f j) (f' j)) ->
  refines (Greatest low high test f) (Greatest low high test' f').
Proof.
  intros E D; pose proof D as [Each Some].
  assert (T : All low high (fun j => test' j = test j))
    by (intros j W; symmetry; now apply agree_eq, E, Each).
  assert (F : All low high (fun j => fact (test j) GT -> agree (f j) (f' j)))
    by (intros j W P; now apply E, Each).
  assert (D' : defined (Greatest low high test' f')).
  { split; [intros j W | destruct Some as (j & W & P); exists j]; rewrite T by easy; auto.
    split; [now apply Each | intro; now apply F]. }
  do 2 (split; auto).
  destruct (greatest_attained D) as (j & J & P & A), (greatest_attained D') as (k & K & Q & B).
  generalize (greatest_bound D k K) (greatest_bound D' j J) (F j J) (F k K); rewrite T in * by easy.
  revert A B; unfold agree, compares, related, GE; intuition lra.
Qed.

Lemma Greatest_same {low high} test f g : All low high (fun j => agree (f j) (g j)) ->
  refines (Greatest low high test f) (Greatest low high test g).
Proof. intro E; apply Greatest_refines; intros j W; split; intro; auto using agree_refl. Qed.

(** A value that is selected at one place, and is above each other that is, is the greatest. *)
Definition at_most (test f : term -> term) top j :=
  defined (test j) /\ (fact (test j) GT -> compares top GE (f j)).

Lemma selected {test a b top} : fact test GT -> agree a b -> compares top GE b ->
  defined test /\ (fact test GT -> compares top GE a).
Proof. intros [] ->%agree_eq; auto. Qed.

Lemma passed_over a top {test} : fact test LE -> defined test /\ (fact test GT -> compares top GE a).
Proof. plainly. Qed.

Lemma Greatest_at test f {low high j top} : within low high j -> fact (test j) GT ->
  agree (f j) top -> All low high (at_most test f top) -> agree (Greatest low high test f) top.
Proof.
  intros J T E B; assert (D : defined (Greatest low high test f)).
  { split; [intros k K; split; [| intro]; now apply B | now exists j]. }
  destruct (greatest_attained D) as (k & K & S & A).
  generalize (greatest_bound D j J T) (proj2 (B k K) S); revert A E.
  unfold agree, compares, related, GE; intuition lra.
Qed.

Lemma Greatest_ext {low high} test f test' f' : defined low -> defined high ->
  All low high (fun j => test j = test' j /\ f j = f' j) ->
  Greatest low high test f = Greatest low high test' f'.
Proof.
  intros L H E; unfold Greatest, maximum_where; f_equal.
  - f_equal; [apply All_ext | apply Any_ext]; intros j W; now destruct (E j W) as [-> ?]; try congruence.
  - set (l := map _ _); set (l' := map _ _); enough (l = l') by congruence; unfold l, l', values.
    erewrite filter_ext_in; [apply map_ext_in; intros x [I _]%filter_In | intros x I];
      destruct (E _ (within_real L H I)) as [T F]; simpl; now rewrite ?T, ?F.
Qed.

(** The sum that the kernel uses to say that each test, and each selected value, is defined. *)
Notation Selected low high test f := (Sum low high (fun j => Cond GT (test j) (f j) Zero)).

Lemma selected_defined {low high test f} :
  defined (Greatest low high test f) -> defined (Selected low high test f).
Proof.
  intro D; split; [exact (Greatest_1 D) | split; [exact (Greatest_2 D) |]].
  intros j W; now destruct (Greatest_each D j W).
Qed.

Lemma defined_by_selected {low high} test f {j} : within low high j -> fact (test j) GT ->
  defined (Selected low high test f) -> defined (Greatest low high test f).
Proof. intros W T (_ & _ & D); split; [intros k K; split; now apply D | now exists j]. Qed.
