"""The many ways to write one symbol, and the commands that only change how things look."""


def _each(meaning: str, spellings: str) -> dict[str, str]:
    return dict.fromkeys(spellings.split(), meaning)


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


SYMBOLS = {
    **_each("<=", r"\le \leq \leqslant \leqq ≤ ⩽"),
    **_each(">=", r"\ge \geq \geqslant \geqq ≥ ⩾"),
    **_each("!=", r"\ne \neq ≠"),
    **_each("<", r"\lt"),
    **_each(">", r"\gt"),
    **_each(":=", r"\coloneqq \triangleq \defeq ≔"),
    **_each("=:", r"\eqqcolon ≕"),
    **_each("-", "− –"),
    **_each(r"\cdot", r"· ⋅ \cdotp"),
    **_each(r"\times", "×"),
    **_each("*", r"\ast \star ∗"),
    **_each("/", r"\div ÷"),
    **_each("|", r"\vert ∣"),
    **_each(r"\|", r"\Vert \parallel ‖ ∥"),
    **_each(r"\top", r"\intercal ⊤"),
    **_each("'", r"\prime ′ ’"),
    **_each(":", r"\colon \mid"),
    **_each(r"\{", r"\lbrace"),
    **_each(r"\}", r"\rbrace"),
    **_each("[", r"\lbrack"),
    **_each("]", r"\rbrack"),
    **_each(r"\langle", "⟨"),
    **_each(r"\rangle", "⟩"),
    **_each(r"\dots", r"\ldots \cdots \dotsc …"),
    **_each(r"\infty", r"\infin ∞"),
    **_each(r"\in", "∈"),
    **_each(r"\sum", "∑"),
    **_each(r"\setminus", r"\backslash"),
    **_each(r"\forall", "∀"),
    **_each(r"\land", r"\wedge"),
    **_each(r"\lor", r"\vee"),
    **_each(r"\neg", r"\lnot"),
    **_each(r"\implies", r"\Rightarrow \Longrightarrow ⇒"),
    **_each(r"\iff", r"\Leftrightarrow \Longleftrightarrow ⇔"),
    **_each(r"\succeq", r"\succcurlyeq"),
    **_each(r"\preceq", r"\preccurlyeq"),
    **_each(r"\max", r"\sup"),  # they run over finite ranges only
    **_each(r"\min", r"\inf"),
}
COMPARISONS = frozenset(("<", "<=", "=", "!=", ">=", ">", r"\succeq", r"\preceq"))
# Words in \text{...}, with their spaces removed.
KEYWORDS = {
    **_each(r"\forall", "forall forevery foreach forany andall"),
    **_each(r"\exists", "forsome"),
    **_each(r"\if", "if for when whenever provided providedthat"),
    **_each(r"\land", "and"),
    **_each(r"\lor", "or"),
    **_each(r"\neg", "not"),
    **_each(r"\otherwise", "otherwise else o.w"),
    **_each(":", "suchthat s.t"),
}
_LETTERS = words(
    """alpha beta gamma delta epsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma
    Upsilon Phi Psi Omega ell"""
)
GREEK = {f"\\{name}": name for name in _LETTERS} | {r"\varepsilon": "eps"}
# Only these are taken to run over all entries when nothing says so. x_n may well be the last.
INDEX_LETTERS = words("i j k l ell")
ACCENTS = {
    **_each("hat", r"\hat \widehat"),
    **_each("tilde", r"\tilde \widetilde"),
    **_each("bar", r"\bar \overline"),
    **_each("check", r"\check"),
    **_each("under", r"\underline"),
}
FONTS = {
    **_each("bold", r"\mathbf \bm \boldsymbol \pmb \textbf \vec \mathbfit \symbf"),
    **_each("upright", r"\mathrm \mathsf \mathtt \textsc \texttt \textsf"),
    **_each("italic", r"\mathit \mathnormal"),
    **_each("cal", r"\mathcal \mathscr"),
    **_each("blackboard", r"\mathbb \mathbbm \mathds"),
}
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\cal": r"\mathcal", **_each(r"\mathrm", r"\rm \sf \it \tt")}
TEXTS = commands("text textrm textit textnormal textup mbox hbox emph")
UNSEEN = commands(
    """displaystyle textstyle scriptstyle limits nolimits nonumber notag ! negthinspace allowbreak
    qedhere relax protect xspace middle small footnotesize scriptsize normalsize mathstrut strut
    qed square blacksquare displaybreak mathop mathrel mathbin mathord mathopen mathclose"""
)
UNSEEN_WITH_ARGUMENT = commands("label tag color vspace phantom hphantom vphantom")
WRAPPERS = commands("ensuremath lefteqn")
BOXES = commands("boxed smash mathclap mathllap mathrlap")
NARROW_SPACES = commands(", : > thinspace medspace")
WIDE_SPACES = commands("; thickspace enspace") | {"\\ ", "~"}
GAPS = commands("quad qquad hspace")
SIZES = commands("big Big bigg Bigg bigm Bigm")
OPENING = commands("left mleft bigl Bigl biggl Biggl")
CLOSING = commands("right mright bigr Bigr biggr Biggr")
ROW_ENVIRONMENTS = words(
    """equation displaymath math dmath align flalign alignat eqnarray gather multline split aligned
    alignedat gathered multlined"""
)

# Functions, by their names in lower case and without hyphens.
_ON_ENTRIES = words(
    """exp log sin cos tan tanh sinh cosh erf sigmoid logit softplus relu gelu silu sign abs sqrt
    floor ceil asin acos atan"""
)
_ON_ARRAYS = words(
    """max min softmax logsumexp entropy kl layernorm rmsnorm trace diag mean clip attn outer len
    sum prod psd"""
)
ENTRYWISE = {name: name for name in _ON_ENTRIES} | {"ln": "log", "sgn": "sign"}
ENTRYWISE |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTIONS = ENTRYWISE | {name: name for name in _ON_ARRAYS} | {"lse": "logsumexp", "tr": "trace"}
