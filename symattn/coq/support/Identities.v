(** A verified test for identities between polynomials in atoms, modulo relations.

    It stands for all the arithmetic of the kernel's normal form. The difference of the two sides is
    multiplied out, each relation in turn removes an atom's inverse or high powers, and nothing
    must be left. *)

Require Export Symattn.Terms.

Inductive expression :=
| Const (q : Q)
| Atom (i : nat)
| Plus (a b : expression)
| Times (a b : expression)
| Raise (a : expression) (n : N).

Inductive relation :=
| Equal (i : nat) (e : expression)              (* atom i is e *)
| Reduces (i : nat) (n : N) (e : expression)    (* its n-th power is e *)
| Inverts (i : nat) (e : expression)            (* it is 1/e *)
| Defined (e : expression).

Fixpoint denote (atoms : list term) e :=
  match e with
  | Const q => Num q
  | Atom i => nth i atoms Zero
  | Plus a b => Add (denote atoms a) (denote atoms b)
  | Times a b => Mul (denote atoms a) (denote atoms b)
  | Raise a n => Pow (denote atoms a) n
  end.

Definition holds atoms r :=
  match r with
  | Equal i e => agree (nth i atoms Zero) (denote atoms e)
  | Reduces i n e => agree (Pow (nth i atoms Zero) n) (denote atoms e)
  | Inverts i e => agree (nth i atoms Zero) (Inv (denote atoms e))
  | Defined e => defined (denote atoms e)
  end.

Fixpoint all_hold atoms relations :=
  match relations with [] => True | r :: rest => holds atoms r /\ all_hold atoms rest end.

Module Polynomials.

(** A monomial lists each atom's exponent, without trailing zeros. A polynomial is sorted. *)
Definition monomial := list N.
Definition poly := list (monomial * Q).

Fixpoint order (m n : monomial) :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | a :: m, b :: n => match (a ?= b)%N with Eq => order m n | c => c end
  end.

Fixpoint joined (m n : monomial) :=
  match m, n with a :: m, b :: n => (a + b)%N :: joined m n | [], _ => n | _, [] => m end.

Definition trimmed a (m : monomial) := match a, m with N0, [] => [] | _, _ => a :: m end.

(** The monomial divided by the n-th power of atom i, if it can be. *)
Fixpoint lowered i n (m : monomial) :=
  match m, i with
  | [], _ => None
  | a :: m, O => if (n <=? a)%N then Some (trimmed (a - n) m) else None
  | a :: m, S i => option_map (trimmed a) (lowered i n m)
  end.

Definition with_term m c (p : poly) := if (Qnum c =? 0)%Z then p else (m, c) :: p.

Fixpoint add (p : poly) : poly -> poly :=
  match p with
  | [] => fun q => q
  | (m, c) :: p' => fix add_to q :=
    match q with
    | [] => p
    | (n, d) :: q' =>
      match order m n with
      | Eq => with_term m (Qred (c + d)) (add p' q')
      | Lt => (m, c) :: add p' q
      | Gt => (n, d) :: add_to q'
      end
    end
  end.

Definition scaled m c (p : poly) : poly := map (fun t => (joined m (fst t), c * snd t)%Q) p.

Fixpoint by_rows (p q : poly) : poly :=
  match p with [] => [] | (m, c) :: p => add (scaled m c q) (by_rows p q) end.

Definition mul (p q : poly) := if (length p <=? length q)%nat then by_rows p q else by_rows q p.

Fixpoint raised (p : poly) k :=
  match k with
  | xH => p
  | xO k => let h := raised p k in mul h h
  | xI k => let h := raised p k in mul p (mul h h)
  end.

Fixpoint expanded e : poly :=
  match e with
  | Const q => with_term [] q []
  | Atom i => [(repeat 0%N i ++ [1%N], 1%Q)]
  | Plus a b => add (expanded a) (expanded b)
  | Times a b => mul (expanded a) (expanded b)
  | Raise a N0 => [([], 1%Q)]
  | Raise a (Npos k) => raised (expanded a) k
  end.

(** (low, high) with p = low + high * (atom i)^n. *)
Fixpoint divided i n (p : poly) : poly * poly :=
  match p with
  | [] => ([], [])
  | (m, c) :: p =>
    let (low, high) := divided i n p in
    match lowered i n m with Some m => (low, (m, c) :: high) | None => ((m, c) :: low, high) end
  end.

Fixpoint eliminated (step : poly -> poly -> poly) i n rounds p :=
  match rounds, divided i n p with
  | S rounds, (low, (_ :: _) as high) => eliminated step i n rounds (step low high)
  | _, _ => p
  end.

Definition most_rounds := 1000%nat.

Definition applied p r :=
  let replace e := let q := expanded e in fun low high => add low (mul q high) in
  match r with
  | Equal i e => eliminated (replace e) i 1 most_rounds p
  | Reduces i n e => eliminated (replace e) i n most_rounds p
  | Inverts i e =>
    let q := expanded e in eliminated (fun low high => add (mul q low) high) i 1 most_rounds p
  | Defined _ => p
  end.

Definition vanishes relations e :=
  match fold_left applied relations (expanded e) with [] => true | _ => false end.

(** * It is sound *)

Fixpoint product_at (atoms : list term) (m : monomial) :=
  match m with [] => 1 | a :: m => val (hd Zero atoms) ^ N.to_nat a * product_at (tl atoms) m end.

Lemma order_Eq m : forall n, order m n = Eq -> m = n.
Proof.
  induction m as [| a m IH]; intros [| b n]; simpl; try easy.
  destruct (N.compare_spec a b); try easy; intro; f_equal; auto.
Qed.

Lemma joined_at m : forall n atoms,
  product_at atoms (joined m n) = product_at atoms m * product_at atoms n.
Proof.
  induction m as [| a m IH]; intros [| b n] atoms; simpl; rewrite ?IH, ?Nnat.N2Nat.inj_add, ?pow_add;
    ring.
Qed.

Lemma trimmed_at atoms a m : product_at atoms (trimmed a m) = product_at atoms (a :: m).
Proof. destruct a, m; simpl; ring. Qed.

Lemma nth_tl i (atoms : list term) : nth i (tl atoms) Zero = nth (S i) atoms Zero.
Proof. now destruct atoms, i. Qed.

Lemma lowered_at n m : forall i atoms m', lowered i n m = Some m' ->
  product_at atoms m = product_at atoms m' * val (nth i atoms Zero) ^ N.to_nat n.
Proof.
  induction m as [| a m IH]; intros [| i] atoms m'; simpl; try easy.
  - destruct (N.leb_spec n a); [intros [= <-] | easy]; rewrite trimmed_at; simpl.
    replace (N.to_nat a) with (N.to_nat (a - n) + N.to_nat n)%nat by lia.
    rewrite pow_add; destruct atoms; simpl; ring.
  - destruct (lowered i n m) eqn:E; [intros [= <-] | easy].
    rewrite trimmed_at, (IH _ _ _ E), nth_tl; simpl; ring.
Qed.

Lemma atom_at i : forall atoms, product_at atoms (repeat 0%N i ++ [1%N]) = val (nth i atoms Zero).
Proof.
  induction i as [| i IH]; intro atoms; simpl; [destruct atoms; simpl | rewrite IH, nth_tl]; ring.
Qed.

Section At.
  Variable atoms : list term.

  Fixpoint value (p : poly) :=
    match p with [] => 0 | (m, c) :: p => Q2R c * product_at atoms m + value p end.

  Lemma with_term_value m c p : value (with_term m c p) = value ((m, c) :: p).
  Proof.
    unfold with_term; destruct (Z.eqb_spec (Qnum c) 0) as [E |]; auto.
    simpl; unfold Q2R; rewrite E; ring.
  Qed.

  Lemma add_value p : forall q, value (add p q) = value p + value q.
  Proof.
    induction p as [| [m c] p IH]; [intro; simpl; ring |].
    induction q as [| [n d] q IHq]; [simpl; ring |].
    cbn [add] in *; destruct (order m n) eqn:E; rewrite ?with_term_value; cbn [value] in *.
    - rewrite (order_Eq _ _ E), IH, (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus; ring.
    - rewrite IH; simpl; ring.
    - rewrite IHq; ring.
  Qed.

  Lemma scaled_value m c p : value (scaled m c p) = Q2R c * product_at atoms m * value p.
  Proof. induction p as [| [n d] p IH]; simpl; rewrite ?IH, ?joined_at, ?Q2R_mult; ring. Qed.

  Lemma by_rows_value p q : value (by_rows p q) = value p * value q.
  Proof. induction p as [| [m c] p IH]; simpl; rewrite ?add_value, ?scaled_value, ?IH; ring. Qed.

  Lemma mul_value p q : value (mul p q) = value p * value q.
  Proof. unfold mul; destruct Nat.leb; rewrite by_rows_value; ring. Qed.

  Lemma raised_value p k : value (raised p k) = value p ^ Pos.to_nat k.
  Proof.
    induction k as [k IH | k IH |]; cbn [raised];
      rewrite ?mul_value, ?IH, ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO; simpl;
      rewrite ?pow_add; simpl; ring.
  Qed.

  Lemma expanded_value e : value (expanded e) = val (denote atoms e).
  Proof.
    induction e as [| | | | a IH [| k]]; simpl;
      rewrite ?with_term_value, ?add_value, ?mul_value, ?raised_value, ?atom_at, ?Q2R_integer;
      try congruence; simpl; ring.
  Qed.

  Lemma divided_value i n p : let (low, high) := divided i n p in
    value p = value low + value high * val (nth i atoms Zero) ^ N.to_nat n.
  Proof.
    induction p as [| [m c] p IH]; simpl; [ring |]; destruct (divided i n p).
    destruct (lowered i n m) eqn:E; simpl; rewrite IH, ?(lowered_at _ _ _ _ _ E); ring.
  Qed.

  Lemma eliminated_zero step i n :
    (forall low high, value (step low high) = 0 ->
                      value low + value high * val (nth i atoms Zero) ^ N.to_nat n = 0) ->
    forall rounds p, value (eliminated step i n rounds p) = 0 -> value p = 0.
  Proof.
    intro H; induction rounds as [| rounds IH]; intro p; simpl; auto.
    generalize (divided_value i n p); destruct divided as [low [| t high]]; auto.
    intros -> Z; auto.
  Qed.

  Lemma applied_zero p r : holds atoms r -> value (applied p r) = 0 -> value p = 0.
  Proof.
    destruct r; [.. | easy]; intros (_ & D & E); unfold applied; apply eliminated_zero;
      intros low high;
      rewrite add_value, mul_value, expanded_value; simpl in *; rewrite E; intro Z; try lra.
    destruct D as [_ N]; simpl in N; apply (Rmult_eq_reg_l (val (denote atoms e))); auto.
    rewrite Rmult_0_r, <- Z; now field.
  Qed.

  Lemma vanishes_zero relations e :
    vanishes relations e = true -> all_hold atoms relations -> val (denote atoms e) = 0.
  Proof.
    rewrite <- expanded_value; unfold vanishes; generalize (expanded e).
    induction relations as [| r rest IH]; intro p; simpl; [now destruct p |].
    intros V []; eauto using applied_zero.
  Qed.
End At.
End Polynomials.

(** * A side is defined if the relations mention each of its atoms *)

Fixpoint mentions i e : bool :=
  match e with
  | Const _ => false
  | Atom j => Nat.eqb i j
  | Plus a b | Times a b => mentions i a || mentions i b
  | Raise a _ => mentions i a
  end.

Fixpoint each_atom (test : nat -> bool) e : bool :=
  match e with
  | Const _ => true
  | Atom i => test i
  | Plus a b | Times a b => each_atom test a && each_atom test b
  | Raise a _ => each_atom test a
  end.

Definition parts r :=
  match r with
  | Equal i e | Reduces i _ e | Inverts i e => Plus (Atom i) e
  | Defined e => e
  end.

Definition covered relations :=
  each_atom (fun i => existsb (fun r => mentions i (parts r)) relations).

Lemma mentioned_defined atoms i e :
  mentions i e = true -> defined (denote atoms e) -> defined (nth i atoms Zero).
Proof.
  induction e; simpl; rewrite ?Bool.orb_true_iff, ?Nat.eqb_eq; intuition (subst; easy).
Qed.

Lemma parts_defined atoms r : holds atoms r -> defined (denote atoms (parts r)).
Proof. destruct r; simpl; unfold agree; simpl; unfold fact; tauto. Qed.

Lemma covered_defined atoms relations e :
  all_hold atoms relations -> covered relations e = true -> defined (denote atoms e).
Proof.
  intro H; unfold covered; induction e; simpl; rewrite ?Bool.andb_true_iff; try tauto.
  induction relations as [| r rest IH]; simpl in *; [easy |].
  destruct H; intros []%Bool.orb_prop; eauto using mentioned_defined, parts_defined.
Qed.

Definition confirmed relations a b : bool :=
  covered relations (Plus a b)
  && Polynomials.vanishes relations (Plus a (Times (Const (-1 # 1)) b)).

Theorem identity atoms relations a b :
  all_hold atoms relations -> confirmed relations a b = true ->
  agree (denote atoms a) (denote atoms b).
Proof.
  intros H [C V]%andb_prop; apply (covered_defined atoms) in C; auto.
  apply (Polynomials.vanishes_zero atoms) in V; plainly.
Qed.

Theorem identity_of_defined atoms relations a b :
  all_hold atoms relations -> defined (denote atoms a) ->
  confirmed (Defined a :: relations) a b = true -> agree (denote atoms a) (denote atoms b).
Proof. intros H D; now apply identity. Qed.

Ltac computed := vm_cast_no_check (eq_refl true).
