"""Each formula gives the very claim of its plain text, or is refused for the stated cause."""
# ruff: noqa: E501

import pytest

from symattn.errors import InputError
from symattn.syntax.printing import claim_lines
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

ARRAYS = declare(
    vectors="x[n] y[n] p[n] u[d] v[d]",
    matrices="A[n, n] B[n, n] X[n, d] W[d, d]",
    indices="i < n",
    integers="m",
)


def table(text):
    return [tuple(map(str.strip, row.split(" ==> "))) for row in text.strip().split("\n")]


REALS = r"""
$\frac{x}{x} = 1$. ==> x/x == 1
\[ \tfrac12 x^2 \geq 0, \] ==> 1/2*x**2 >= 0
$$e^{x} \geqslant 1 + x$$ ==> exp(x) >= 1 + x
\(\mathrm{e}^{-x^2/2} \le e\) ==> exp(-x**2/2) <= exp(1)
2xy \le x^2 + y^2 ==> 2*x*y <= x**2 + y**2
\sqrt{ab} \le \frac{a+b}2 ==> sqrt(a*b) <= (a + b)/2
\sqrt[3]{x} \le \sqrt[4]{x} ==> sign(x)*abs(x)**(1/3) <= x**(1/4)
{a \over b} \ne \dfrac ab ==> a/b != a/b
\left( 1 + x \right)^{2} \ge \bigl[1 + 2\,x\bigr] ==> (1 + x)**2 >= 1 + 2*x
\log x \le x - 1 ==> log(x) <= x - 1
\ln x^2 \le \log\log x ==> log(x**2) <= log(log(x))
\tanh^2 x + \sin x \cos x \le 2 ==> tanh(x)**2 + sin(x)*cos(x) <= 2
\tanh(x)^2 \le \log_2 x \cdot y ==> tanh(x)**2 <= log2(x)*y
\log{xy} = \log_b(x) y ==> log(x*y) == log(x)/log(b)*y
\exp\{-x\} \le \exp\left[x\right] ==> exp(-x) <= exp(x)
\sigma(x)(1 - \sigma(x)) \le \frac14 ==> sigmoid(x)*(1 - sigmoid(x)) <= 1/4
\sigma(1 - \sigma) \le 1 ==> sigma*(1 - sigma) <= 1
\text{ReLU}(x) = (x)_+ ==> relu(x) == relu(x)
exp(x) \ge max(x, 0) ==> exp(x) >= max(x, 0)
\min\{a, b\} \le \lfloor a \rfloor ==> min(a, b) <= floor(a)
\big||a| - |b|\big| \le \lvert a - b \rvert ==> abs(abs(a) - abs(b)) <= abs(a - b)
||a| - |b|| \le |a||b| ==> abs(abs(a) - abs(b)) <= abs(a)*abs(b)
\hat{\beta}_1' \le \tilde x^2 + w^* + s_{\max} ==> beta_hat_1' <= x_tilde**2 + w_star + s_max
\varepsilon \ell \le 2\pi ==> eps*ell <= 2*pi()
p(1-p) \le 0.25 ==> p*(1 - p) <= 0.25
L\,(a - b) \le 1.5 \times 10^{-3} ==> L*(a - b) <= 1.5*10**(-3)
1/2 \cdot x \le x/y/z ==> 1/2*x <= x/y/z
a \overset{(a)}{\le} \underbrace{b + c}_{=: s} + d ==> a <= b + c + d
x \in (0, 1] ==> 0 < x <= 1
x \le 0 \text{ or } \neg(x < 0) ==> x <= 0 or not x < 0
\frac{d}{dt} \tanh(t) \le 1 ==> diff(tanh(t), t) <= 1
|x| = \begin{cases} x, & \text{if } x \ge 0 \\ -x & \text{otherwise.} \end{cases} ==> abs(x) == (x if x >= 0 else -x)
\begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases} \le 1 ==> (1 if x > 0 else 0 if x < 0 else 1/0) <= 1
\sum_{k=1}^n k = \frac{n(n+1)}{2} ==> sum(k for k in range(1, n + 1)) == n*(n + 1)/2
\sum_{k=0}^{n-1} r^k \ge 0 ==> sum(r**k for k in range(n)) >= 0
\begin{align*} a &= b \\ &\quad + c && \text{(by Jensen)} \\[2pt] &\le d. \label{x} \end{align*} ==> a == b + c <= d
\begin{aligned} a &\le b, \\ c &\le d \end{aligned} ==> a <= b and c <= d
\operatorname{softmax}(a, b)_1 \le 1 ==> softmax([a, b])[0] <= 1
"""
WITH_ARRAYS = r"""
\|\mathbf{x} - \bm y\|_2 \le \lVert \vec x \rVert_1 + ||{\bf y}||_\infty ==> norm(x - y) <= norm(x, 1) + norm(y, inf)
\langle x, y \rangle^2 \le \|x\|^2 \|y\|_2^2 ==> (x @ y)**2 <= norm(x)**2*norm(y)**2
x^\top A y = x \cdot A y + x^T y ==> x @ A @ y == x @ (A @ y) + x @ y
\|A B\|_F \le \|A\|_2 \|B\|_{\mathrm{op}} ==> norm(A @ B) <= opnorm(A)*opnorm(B)
\operatorname{diag}(p) - p p^\top \succeq 0 ==> psd(diag(p) - outer(p, p))
A \preceq c I ==> psd(c*eye(n) - A)
\mathrm{softmax}(x + c\mathbf{1}) = \text{softmax}(x) ==> softmax(x + c*ones(n)) == softmax(x)
\mathbf{1}^\top (x \odot y^{\odot 2}) \ge \operatorname{tr}(X^\top X) ==> ones(n) @ (x*y**2) >= trace(X.T @ X)
\|p - e_i\|_1 \le 2 ==> norm(p - basis(n, i), 1) <= 2
\mathrm{KL}(p \,\|\, x) \ge 0 ==> kl(p, x) >= 0
x_1 + x_2 \le x_n + x_{n-1} + x_i + x_{i+1} + x_m ==> x[0] + x[1] <= x[-1] + x[n - 2] + x[i] + x[i + 1] + x[m - 1]
\sum_{j=1}^n x_j = \sum_j y_j ==> sum(x[j] for j in range(n)) == sum(y[j] for j in range(n))
\sum_{j=1}^n j x_j \ge i ==> sum((j + 1)*x[j] for j in range(n)) >= i + 1
\sum_{j=1}^{i} x_j = \sum_{j \le i} x_j ==> sum(x[j] for j in range(i + 1)) == sum(x[j] for j in range(i + 1))
\sum_{j < i} x_j = \sum_{j > i} x_j ==> sum(x[j] for j in range(i)) == sum(x[j] for j in range(i + 1, n))
\sum_{j=1}^{n-1} (x_{j+1} - x_j) = x_n - x_1 ==> sum(x[j + 1] - x[j] for j in range(n - 1)) == x[-1] - x[0]
\sum_{j=2}^n x_{j-1} = \sum_{j=0}^{n-1} x_{j+1} ==> sum(x[j - 1] for j in range(1, n)) == sum(x[j] for j in range(n))
\sum_{j=1}^n r^{n-j} x_j \ge 0 ==> sum(r**(n - j - 1)*x[j] for j in range(n)) >= 0
\sum_{j \ne i} e^{x_j - x_i} \ge 0 ==> sum(exp(x[j] - x[i]) for j in range(n) if j != i) >= 0
\sum_{\substack{j=1 \\ j \ne 2}}^n x_j = \sum_{j \in [n] \setminus \{i\}} x_j ==> sum(x[j] for j in range(n) if j != 1) == sum(x[j] for j in range(n) if j != i)
\sum_{1 \le j < k \le n} x_j x_k \ge 0 ==> sum(x[j]*x[k] for j in range(n) for k in range(j + 1, n)) >= 0
\sum_{j,k} X_{jk}^2 = \sum_{j,k=1}^n A_{j,k} ==> sum(X[j, k]**2 for j in range(n) for k in range(d)) == sum(A[j, k] for j in range(n) for k in range(n))
\sum_{j : x_j > 0} x_j \ge \max_{j \in \{1, \dots, n\}} x_j - 1 ==> sum(x[j] for j in range(n) if x[j] > 0) >= max(x[j] for j in range(n)) - 1
p_i = \frac{e^{x_i}}{\sum_i e^{x_i}} ==> p[i] == exp(x[i])/sum(exp(x[j]) for j in range(n))
\sum_j x_j \sum_j y_j \le \prod_j (1 + x_j) ==> sum(x[j] for j in range(n))*sum(y[j] for j in range(n)) <= prod(1 + x[j] for j in range(n))
\log \sum_j e^{x_j} \le \max_j x_j + \log n ==> log(sum(exp(x[j]) for j in range(n))) <= max(x[j] for j in range(n)) + log(n)
x_i \ge x_j + g \quad \forall j \ne i ==> all(x[i] >= x[j] + g for j in range(n) if j != i)
\forall j \in [n]: \|X_j\| \le R ==> all(norm(X[j]) <= R for j in range(n))
x_j \le x_{j+1}, \quad j = 1, \ldots, n-1 ==> all(x[j] <= x[j + 1] for j in range(n - 1))
x_j > 0 \text{ for some $j$} ==> any(x[j] > 0 for j in range(n))
[\operatorname{softmax}(x)]_j \le 1 ==> all(softmax(x)[j] <= 1 for j in range(n))
X_{i,:}^\top u = A_{12} + (A_{:,i})_1 ==> X[i] @ u == A[0, 1] + A.T[i][0]
\sum_j \mathbb{1}[x_j > 0] \ge \sum_j \delta_{ij} x_j ==> sum((1 if x[j] > 0 else 0) for j in range(n)) >= sum((1 if i == j else 0)*x[j] for j in range(n))
2\mathbf{1}\mathbf{1}^\top x = y ==> outer(2*ones(n), ones(n)) @ x == y
x^\top e_1 \le \sum x_j ==> x @ basis(n, 0) <= sum(x[j] for j in range(n))
\sum_{j=1, j \ne k}^n x_j \ge x_k ==> all(sum(x[j] for j in range(n) if j != k) >= x[k] for k in range(n))
\sum_{j=1, x_j = 0}^n 1 \le \sum_{j=1}^{\lfloor n/2 \rfloor} x_j ==> sum(1 for j in range(n) if x[j] == 0) <= sum(x[j] for j in range(floor(n/2)))
u W v^\top \le \exp(X_i X_1^\top) ==> u @ W @ v <= exp(X[i] @ X[0])
X_i X_i^\top = W ==> outer(X[i], X[i]) == W
c := x_1 \le D_{\mathrm{KL}}(p \| x) =: b ==> x[0] <= kl(p, x)
(x_j^2)_{j=1}^n \ge 0 ==> [x[j]**2 for j in range(n)] >= 0
\sum_{1 \le j, k \le n} A_{jk} \le 0 ==> sum(A[j, k] for j in range(n) for k in range(n)) <= 0
\sum_{j \le n, k \le d} X_{jk} \le 0 ==> sum(X[j, k] for j in range(n) for k in range(d)) <= 0
\sum_{j, k > 1} A_{jk} \le 0 ==> sum(A[j, k] for j in range(1, n) for k in range(1, n)) <= 0
\sum_{j > 1, k > 1} A_{jk} \le 0 ==> sum(A[j, k] for j in range(1, n) for k in range(1, n)) <= 0
a \le 1 \quad \text{(Assumption 2)} \tag{2.1a} ==> a <= 1
"""
REFUSED = r"""
\sum_{j, k \ne i} A_{jk} \le 0 ==> two ways
\sum_{j=n}^1 x_j \le 0 ==> runs downwards
\sum_{: x_j > 0} x_j \le 0 ==> an empty part
\sum_k x_k \le 0 \text{ if } x_j \le 0 \ \forall j ==> for all entries at once
\sum_k x_k^2 = 0 \iff x_j = 0 \ \forall j ==> for all entries at once
a \le 1 \quad \text{(x > 1)} ==> before a condition
a \le 1 \quad \text{(only if a > 1)} ==> before a condition
a \le 1 \quad \text{(w.h.p.)} ==> before a condition
a \le 1 \tag{$a \ge 1$} ==> before a condition
a \stackrel{\sim}{<} 1 ==> may change
1/2x \le 1 ==> \frac{a}{b} c, or \frac{a}{b c}
\log a b \le 1 ==> \log(x) y, or \log(x y)
\log a / b \le 1 ==> two ways
\log(1 + a)^2 \le 1 ==> two ways
\tanh^{-1} a \le 1 ==> two ways
\|W\| \le 1 ==> \|W\|_F (Frobenius), or \|W\|_2
\|W\|_\infty \le 1 ==> two ways
|x| \le 1 ==> two ways
x y \le 1 ==> two ways
x^2 \ge 0 ==> two ways
A \le B ==> two ways
A + c = B ==> two ways
\exp(A) = B ==> two ways
\sigma(x) \le 1 ==> two ways
X_i X_1^\top = X_1 X_i^\top ==> two ways
f(a) \le f ==> two ways
O(n + 1) \ge 0 ==> two ways
\Delta a \le 1 ==> two ways
a^{(t)} \le 1 ==> two ways
a^23 \ge 0 ==> two ways
2\frac12 \ge a ==> two ways
\frac{a}{2} \le 1e-5 ==> two ways
{a + b}^2 \ge 0 ==> two ways
2{a + b} \ge 0 ==> two ways
|2|a| - b| \ge 0 ==> two ways
\frac{dy}{dt} \ge 0 ==> two ways
loss \ge 0 ==> two ways
\mathbf{x} = x ==> two styles
a \le b, \quad a > 0 ==> two ways
a \le b \qquad c > 0 ==> two ways
a \le b \;\; c > 0 ==> two ways
a < 0 \lor b < 0 \land c < 0 ==> two ways
\sum_j x_j + y_j \ge 0 ==> two ways
\max_i x_i - x_i \ge 0 ==> two ways
\prod_j x_j / n \ge 0 ==> two ways
\max_j x_j c \ge 0 ==> two ways
\log \sum_j e^{x_j} / n \ge 0 ==> two ways
\sum_{j<k} x_j x_k \ge 0 ==> two ways
a = b, \quad c \ge 0 \iff b \ge 0 ==> two ways
x_j \ge 0 \ \forall j, \quad \sum_j x_j = 1 ==> two ways
a \le 1 \text{ if } b > 0, \ a \le 2 \text{ if } b < 0 ==> two ways
a \le b \\ (b + c) \\ \le 1 ==> two ways
a \le b \text{ pointwise} ==> two ways
a \le b \quad \text{as } b \to 0 ==> not read
\log(1 + a)(1 + b) \ge 0 ==> two ways
\sigma^2(1 + a) \ge 0 ==> two ways
x^\top z \le 1 ==> two ways
\|M x\| \le 1 ==> two ways
x[1] \ge 0 ==> two ways
x_{(1)} \ge 0 ==> other meanings
\|x_{-i}\| \ge 0 ==> other meanings
\max_{0 \le t \le 1} t \ge 0 ==> may be real
\frac{d}{dt} a = 0 ==> does not hold t
x_0 \le 1 ==> count from 1
\sum_{j=0}^{n-1} x_j \ge 0 ==> count from 1
\sum_{j=1}^n x_{j-1} \ge 0 ==> count from 1
\sum_j (x_{j+1} - x_j) \ge 0 ==> range of j
\sum_j x_j u_j \ge 0 ==> range of j
\sum_{j=1}^N x_j \ge 0 ==> not an integer
\sum_{j=1}^d X_j = u ==> picks a matrix's row
\sum_j z_j \ge 0 ==> declare it as a vector
\max_a a \ge 0 ==> range of a
x_t \ge 0 ==> has no range
x_{j+1} \ge x_j ==> declare j
\|z\| \ge 0 ==> declare its vectors
z^T z \ge 0 ==> declare it a vector
\mathbf{z} \ge 0 ==> is bold
\|x - \hat{x}\| \ge 0 ==> declare x_hat
x + u \ge 0 ==> sizes n and d differ
u W = W u ==> all vectors as columns
A^{-1} = B ==> no inverse
\mathbb{E}[a] \ge 0 ==> no probability
a \approx b ==> not exact
a \overset{d}{=} b ==> may change
a := b + \frac12 ==> with let
a \le 1{,}000 ==> not read
a + \dots + b \ge 0 ==> write a \sum
a \le b \text{ almost surely} ==> are not read
\frac{a}{b \le 1 ==> missing
\left(a \le 1 ==> never closed
\frac{a}{b} ==> expected a comparison
a \le 50% b ==> starts a comment
"""


@pytest.mark.parametrize(("latex", "plain"), table(REALS))
def test_real_formulas(latex, plain):
    assert make_claim(latex, [], declare()) == make_claim(plain, [], declare(sizes="n"))


@pytest.mark.parametrize(("latex", "plain"), table(WITH_ARRAYS))
def test_formulas_with_arrays(latex, plain):
    assert make_claim(latex, [], ARRAYS) == make_claim(plain, [], ARRAYS)


@pytest.mark.parametrize(("latex", "cause"), table(REFUSED))
def test_refusals(latex, cause):
    with pytest.raises(InputError) as caught:
        make_claim(latex if "\\" in latex else f"${latex}$", [], ARRAYS)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("latex", "limit"),
    [
        ("(" * 30 + "a < 1" + r") \iff a < 2" * 30, "200,000 characters"),
        (r"\sqrt[3]{" * 30 + "a" + "}" * 30 + "< 1", "200,000 characters"),
        (r"\boxed{" * 3000 + "a" + "}" * 3000, "40 levels"),
        (r"\log" * 5000 + " a < 1", "nested too deeply"),
    ],
    ids=["arrows", "roots", "boxes", "logarithms"],
)
def test_limits(latex, limit):
    with pytest.raises(InputError, match=limit):
        make_claim(latex, [], declare())


def test_an_error_points_into_the_latex():
    with pytest.raises(InputError, match="claim, column 21: ") as caught:
        make_claim(r"\frac{a}{b} \le 1/2 \beta", [], declare())
    assert str(caught.value).endswith("\\beta\n" + " " * 22 + "^")


@pytest.mark.parametrize(
    ("show", "assume", "plain_show", "plain_assume"),
    [
        (r"\log x \le x \quad \forall x > 0", [], "log(x) <= x", ["x > 0"]),
        (r"a > 0 \implies a^3 > 0", [], "a**3 > 0", ["a > 0"]),
        (r"a \le 1 \text{ for } a \in [0, 1]", [], "a <= 1", ["0 <= a <= 1"]),
        (r"ab \ge 0", [r"a, b \ge 0"], "a*b >= 0", ["a >= 0", "b >= 0"]),
        (r"\beta \epsilon > 0", ["β > 0", "eps > 0"], "β*eps > 0", ["β > 0", "eps > 0"]),
        (r"L(a - b) \ge 0", ["L > 0"], "L*(a - b) >= 0", ["L > 0"]),
    ],
)
def test_conditions_and_company(show, assume, plain_show, plain_assume):
    assert make_claim(show, assume, declare()) == make_claim(plain_show, plain_assume, declare())


@pytest.mark.parametrize(
    ("show", "assume", "cause"),
    [
        (r"x_j \ge 0", [r"x_j \ge 1"], "has no range"),
        (r"x_j \ge 0", [r"j \ge 2"], "has no range"),
        (r"a \ge 0", [r"0 \le a, b \le 1"], "two ways"),
        (r"a \ge 0", [r"a \ge t \quad \forall t < 0"], "only over an index"),
        (r"e^{a} \ge 0", ["e > 0"], "a constant in LaTeX"),
    ],
)
def test_assumptions_that_are_refused(show, assume, cause):
    with pytest.raises(InputError, match=cause):
        make_claim(show, assume, ARRAYS)


def test_an_index_counts_from_one_in_an_assumption():
    read = make_claim(r"x_{i-1} \le x_i", [r"i \ge 2"], ARRAYS)
    assert read == make_claim("x[i - 1] <= x[i]", ["i >= 1"], ARRAYS)


def test_a_name_cannot_hold_a_running_index():
    with pytest.raises(InputError, match="two ways"):
        make_claim(r"\sum_{t=1}^n \|x^{(t)}\| \ge 0", [], declare("x^{(t)}[n] x[n]"))


def test_declarations_and_definitions_in_latex():
    scope = declare(
        vectors=r"\mathbf{x}, \hat{\mathbf{x}} \in \mathbb{R}^{d_k}",
        matrices=r"W^Q[d_k, d_k]",
        indices=r"\ell \in [d_k]",
        let=[r"p = \operatorname{softmax}(\beta\; x)", r"f(z) = z + W^Q \tanh(z)", "g(j) = {x_j}"],
    )
    read = make_claim(r"\|f(p) - f(\hat{x})\| \ge g(\ell)", [], scope)
    p = "softmax(beta*x)"
    plain = f"norm({p} + W_up_Q @ tanh({p}) - (x_hat + W_up_Q @ tanh(x_hat))) >= x[(ell + 1) - 1]"
    assert claim_lines(read) == claim_lines(make_claim(plain, [], scope))


@pytest.mark.parametrize(
    ("written", "command"),
    [
        ("\frac{1}{2} < 1", "frac"),
        ("\tau > 0", "tau"),
        ("2 \beta > 0", "beta"),
        ("\rho \\le 1", "rho"),
        ("\nu > 0", "nu"),
        ("a \neq \\gamma", "neq"),
    ],
)
def test_a_backslash_that_python_took_for_an_escape_is_noticed(written, command):
    with pytest.raises(InputError, match=rf"\\{command} was taken for an escape"):
        make_claim(written, [], declare())
    with pytest.raises(InputError, match="let: the backslash"):
        declare(let=f"c = {written}\\,")


def test_tabs_and_line_ends_are_spaces_otherwise():
    assert make_claim("\tu +\nu >\tr\r\n", [], declare()) == make_claim("u + u > r", [], declare())
