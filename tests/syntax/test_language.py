"""What a text is read as, and what is said of a text that is refused."""

import re

import pytest

from symattn.errors import InputError
from symattn.kernel.claims import meaning
from symattn.kernel.normal import equal
from symattn.syntax.parser import parse_statements, parse_term
from symattn.syntax.printing import claim_lines, text
from symattn.syntax.scopes import abbreviated, declare
from symattn.syntax.statements import make_claim

UNSIZED = declare("a b", "W", "X Y")
SIZED = declare(
    "x[n] y[n] v[d] q[2]",
    "A[n, d] B[n, n]",
    indices="i < n",
    integers="k",
    let=[
        "p = softmax(x + t*y)",
        "head(z, j) = sum(z[l] for l in range(j))",
        "slope(t) = diff(t**3, t)",
        "is_distribution(z) = z >= 0 and sum(z) == 1",
    ],
)


def table(rows):
    return [
        pytest.param(*cells, id=cells[0][:40])
        for cells in (re.split(r"\s{3,}", row.strip()) for row in rows.strip().splitlines())
    ]


def shown(written, scope):
    return claim_lines(make_claim(written, (), scope))[-1].removeprefix("show ")


@pytest.mark.parametrize(
    ("written", "read"),
    table("""
    −x · y ≤ 1                        -x*y <= 1
    σ(α) ≥ ln(β)                      sigmoid(α) >= log(β)
    x ≠ 1e-3                          x != 0.001
    x² + y⁻¹ > √x                     x**2 + y**(-1) > sqrt(x)
    x^2 < |x − |y||                   x**2 < abs(x - abs(y))
    aᵀ·W^T·b == ‖a‖                   a @ W.T @ b == norm(a)
    |a| <= ‖W‖ + ||x||                norm(a) <= norm(W) + abs(abs(x))
    µ₁ × 𝑥 ÷ 2 > 0                    μ_1*x/2 > 0
    0 < x and x <= 1                  0 < x <= 1
    W**2 @ a != 0                     W @ W @ a != 0
    max([x, y]) > softmax([x, y])[0]     max(x, y) > softmax([x, y])[0]
    sum(X, i*sum(Y, X[i] @ Y[i])) > 0     sum(X, i*sum(Y, X[i] @ Y[i])) > 0
    attn(W, a, 2*X) > X[-1] @ b       attn(W, a, 2*X) > X[-1] @ b
    e*pi*inf*I*n > a_1 + ab + sin     e*pi*inf*I*n > a_1 + ab + sin
    for*in + if > or - else and all > 0     for*in + if > or - else and all > 0
    sum(X[j] @ a for j in range(len(X))) > len(a)     sum(X, X[i] @ a) > len(a)
    eye(len(a)) @ a == a              eye(len(a)) @ a == a
    """),
)
def test_claims_without_sizes(written, read):
    assert shown(written, UNSIZED) == read


@pytest.mark.parametrize(
    ("written", "read"),
    table("""
    2t + 3(t + 1) - 2√t < 2|t| + 2 s       2*t + 3*(t + 1) - 2*sqrt(t) < 2*abs(t) + 2*s
    2t^2 > 2e - 2e-1 + 2exp(t)             2*t**2 > 2*e - 1/5 + 2*exp(t)
    ⟨x, y⟩ <= ‖x‖₁‖y‖_∞                    x @ y <= norm(x, 1)*norm(y, inf)
    |xᵀy|² <= L‖x‖₂² ‖y‖₂²                 abs(x @ y)**2 <= L*norm(x)**2*norm(y)**2
    |s||t| <= ||x||_1                      abs(s)*abs(t) <= norm(x, 1)
    ‖B‖_F >= ‖B‖₂                          norm(B) >= opnorm(B)
    1/xᵀy < x^T B y                        1/(x @ y) < x @ B @ y
    x.T @ y == dot(x, y)                   x @ y == x @ y
    x[i] >= x[j] + g for all j != i        all(x[i] >= x[j] + g for j in range(n) if j != i)
    A[j, l] > 0, for all j, l              all(A[j, k] > 0 for j in range(n) for k in range(d))
    x[j] < x[j + 1] for all j < n - 1      all(x[j] < x[j + 1] for j in range(n) if j < n - 1)
    x[j] > 0 for all j < n                 all(x[j] > 0 for j in range(n))
    all(A >= 0)                            all(A[j, k] >= 0 for j in range(n) for k in range(d))
    all(x != 0) or x != 0                  all(x[j] != 0 for j in range(n)) or x != 0
    A[i][0] == A[:, 0][i] + A[-1, :] @ v   A[i, 0] == A.T[0, i] + A[-1] @ v
    x[n // 2] > x[k % n]                   x[floor(n/2)] > x[k - n*floor(k/n)]
    sum([A[j] for j in range(n)]) == v     sum(A[j] for j in range(n)) == v
    sum(z**2 for z in x) > 0               sum(x[j]**2 for j in range(len(x))) > 0
    sum(A, axis=1) == x                    [sum(A[j]) for j in range(n)] == x
    norm(x, 2) > norm(x, inf) + inf        norm(x) > norm(x, inf) + inf
    norm(x, 3/2) > 0                       sum(abs(x)**(3/2))**(2/3) > 0
    norm(A, 'fro') >= norm(A, 2)           norm(A) >= opnorm(A)
    norm(A, ‘fro’) > 0                     norm(A) > 0
    max(x, 0) == relu(x)                   max(x, 0) == relu(x)
    [[1, 2], [3, 4]] @ q == 0              [[1, 2], [3, 4]] @ q == 0
    1/B == sqrt(B)*B                       1/B == sqrt(B)*B
    x**(T) > 0                             x**(T) > 0
    (0 if x == 0 else x) == y              (0*ones(n) if x == 0 else x) == y
    not t > 0 or s > 0 and t > 1           not (t > 0) or (s > 0 and t > 1)
    diff(p, t) == 0                        diff(softmax(x + t*y), t) == 0
    slope(s) == 3s^2                       diff(s**3, s) == 3*s**2
    is_distribution(y)                     y >= 0 and sum(y) == 1
    sum(head(x, l) for l in range(n)) > 0     sum(sum(x[k] for k in range(j)) for j in range(n)) > 0
    sum(p[t] for t in range(n)) > j        sum(softmax(x + t*y)[k] for k in range(n)) > j
    sum(i for i in range(i)) > 0           sum(j for j in range(i)) > 0
    """),
)
def test_claims_with_sizes(written, read):
    assert shown(written, SIZED) == read
    assert shown(read, SIZED) == read


@pytest.mark.parametrize(
    ("written", "value"),
    table("""
    -2**2        -4
    2**3**2      512
    2^-1*4       2
    8/4/2        1
    1/2**2       1/4
    1 - 2 - 3    -4
    -7 // 2      -4
    -7 % 3*2     4
    0.1 + 0.2    3/10
    1.5E+2       150
    clip(5, 0, 1) + min(3, 2, 4)    3
    """),
)
def test_precedence_is_pythons_and_decimals_are_exact(written, value):
    assert equal(meaning(parse_term(written, UNSIZED)), meaning(parse_term(value, UNSIZED)))


def assert_refused(written, scope, column, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as error:
        make_claim(written, [], scope)
    message, _, pointer = str(error.value).splitlines()
    assert message.startswith(f"claim, column {column}:")
    assert pointer.endswith("^")


@pytest.mark.parametrize(
    ("written", "column", "cause"),
    table("""
    sigmod(x) > 0           1    did you mean 'sigmoid'
    x(y + 1) > 0            1    write x*(
    x = 1                   3    write ==
    x =< 1                  3    write <=
    x @ y > 0               3    --vectors
    (x + 1 > 0              11   expected ')'
    x + 1                   6    expected a comparison
    x > 0, y > 0            6    join statements with 'and'
    softmax([x, y])[2] > 0    17    from 0 to 1
    clip(x, 1) > 0          1    three arguments
    X[i] @ a > 0            3    only inside sum
    mean(X) == a            1    axis=0
    __import__(os) > 0      1    unknown function
    np.exp(x) > 0           3    write exp(...)
    a @ b.T == W            6    outer(x, y)
    eˣ >= 1 + x             1    write a power as
    x\u3164 == x            1    is not a name
    ½ + ½ == 1              1    is not a name
    √x² == |x|              3    under the root
    |W| >= 0                1    determinant
    log x > 0               5    write log(x)
    log 2x > 0              5    write log(...)
    log₂ x > 0              6    write log2(x)
    log ‖a‖ > 0             5    write log(...)
    log(x, 2) > 0           1    log(x)/log(b)
    tanh^2(x) > 0           1    tanh(x)**2
    tanh²x > 0              1    tanh(x)**2
    sin^-1(x) > 0           1    name the inverse
    1/2x > 0                4    (1/2)*x or 1/(2*x)
    x^2y > 0                4    (x^2)*y or x^(2*y)
    √2x > 0                 3    (√2)*x or √(2*x)
    √n‖a‖ > 0               3    (√n)*... or √(n*...)
    1/‖a‖‖b‖ > 0            6    (1/‖a‖)*... or 1/(‖a‖*...)
    |x|y|z| > 0             4    an operator is missing
    |x - 2|-3|+y| > 0       10   open or close
    1_000 > x               2    no space or underscore
    0x10 > x                2    decimal digits
    x > 0 always            7    is this a product
    x > 0 implies y > 0     7    premise is an assumption
    x > 0 or not -x > 0     10   a negation or a variable
    Wa == b                 4    W @ a
    a^Tb > 0                2    x.T @ b
    W @ W == I              7    eye(n)
    a × b == 0              3    write @
    x/a·b > 0               4    two ways
    """),
)
def test_refusals_without_sizes(written, column, cause):
    assert_refused(written, UNSIZED, column, cause)


@pytest.mark.parametrize(
    ("written", "column", "cause"),
    table("""
    x + v == 0              3    add a vector of size n and a vector of size d
    A @ x == 0              3    a matrix of size n x d and a vector of size n
    x < q                   3    compare a vector of size n and a vector of size 2
    A + v == 0              3    by rows
    kl(x, v) > 0            1    they are n and d
    psd(A)                  1    they are n and d
    [[1, 2], [3]] == 0      1    size 2 and a vector of size 1
    B <= 1                  3    psd(A - B), or all(A >= B)
    B**-1 == B              2    matrix power
    A**2 == A               2    no matrix power
    ‖B‖₁ > 0                4    papers differ
    norm(x, r) > 0          1    sum(abs(x)**p)
    norm(x, 1/2) > 0        1    from 1 to
    A[0] - mean(A) == 0     6    over its rows or over all its entries
    sum([x, y]) > 0         1    over the rows or over all entries
    x_i > 0                 1    x[i]
    Bx > 0                  1    B @ x
    x[t] > 0                3    t is a real number; declare it
    x[n/2] > 0              3    n // 2
    x[(-1)] > 0             3    only a written -1
    x[1:] == 0              4    a slice
    x[0, 0] > 0             4    one subscript
    sum(x > 0) > 0          1    a statement is no number
    sum(j for j in range(N)) > 0           16   N is a real number
    sum(j for j in range(0, n, 2)) > 0     26   no step
    max(A[j] for j in range(n)) > 0        1    only sum
    [x[j] for j in range(n - 1)] > 0       1    never empty
    [x[j] for j in range(n) if j > 0] > 0     1    no 'if'
    sum(ones(k + 1)) > 0                   5    never empty
    t if t > 0 else 0 >= 0                 3    binds more loosely
    (x if x > 0 else 0) == y               4    choose each entry
    g > 0 and x[j] > g for all j != i      20   how far back
    x[j] > v[j] for all j                  21   It could be n or d
    t > 0 for all t > 1                    15   t is no subscript
    x[j] > 0 for all j != i and t > 0      25   ends its statement
    diff(norm(x), x) == 0                  1    real variable
    slope(2) == 12                         1    in slope, column 12: diff
    head(x) > 0                            1    head(z, j), but is given 1
    p(x) > 0                               1    p is no function
    """),
)
def test_refusals_with_sizes(written, column, cause):
    assert_refused(written, SIZED, column, cause)


@pytest.mark.parametrize(
    ("declared", "written", "lines"),
    [
        ({"vectors": "x[n], y [ 2 ]"}, "x[0] > y[0]", ["vectors x[n] y[2]"]),
        ({"matrices": ["X[n,d] W"]}, "norm(X) > norm(W)", ["matrices W X[n, d]"]),
        ({"indices": "i, j < n 0 <= k < 3"}, "i + j > k", ["indices i < n, j < n, k < 3"]),
        (
            {"vectors": "x", "indices": "i < len(x)"},
            "x[i] > 0",
            ["vectors x", "indices i < len(x)"],
        ),
        ({"vectors": "x[n]", "integers": "n k"}, "x[k] > n", ["vectors x[n]", "integers k"]),
        ({"vectors": "x[n]"}, "n >= 1", ["sizes n"]),
        ({}, "sum(ones(m)) == m", ["sizes m"]),
        ({"integers": "m", "let": "h = m/2"}, "trace(eye(m)) > h", ["sizes m"]),
        ({"let": "h = m/2; u = ones(m)"}, "sum(u) > h", ["sizes m"]),
    ],
)
def test_declarations_print_as_they_were_read(declared, written, lines):
    assert claim_lines(make_claim(written, (), declare(**declared)))[:-1] == lines


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"vectors": "x[n, d]"}, "belongs in matrices"),
        ({"vectors": "x[0]"}, "a size is a name or a number"),
        ({"vectors": "x[n + 1]"}, "a size is a name or a number"),
        ({"vectors": "x[n"}, "cannot read"),
        ({"vectors": "x[n] x[m]"}, "both a vector of size n and a vector of size m"),
        ({"vectors": "x[n] n"}, "n is both a size and a vector"),
        ({"indices": "i <= n"}, "write i < n"),
        ({"indices": "i < n - 1"}, "write i < n"),
        ({"indices": "i < n, j < i"}, "i is both an index below n and a size"),
        ({"let": "x = x + 1"}, "used before it is defined"),
        ({"let": ["f(z) = z + b", "b = 2"]}, "b is used before it is defined"),
        ({"let": ["a = 1", "a = 2"]}, "has a meaning already"),
        ({"let": "f(z, z) = z"}, "named twice"),
        ({"let": "p == 1"}, "write p = softmax"),
        ({"let": "p = 1 +"}, "let p, column 8"),
        ({"vectors": "b", "scope": declare(let="a = 2*b")}, "used it as a real number"),
    ],
)
def test_a_bad_declaration_is_named(declared, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        declare(**declared)


def test_a_scope_is_extended_without_being_changed():
    wider = declare(integers="m", scope=SIZED)
    assert (wider.kind_of("m"), SIZED.kind_of("m")) == ("integer", None)
    kinds = [wider.kind_of(name) for name in ("x", "A", "n", "i", "p", "head")]
    assert kinds == ["vector", "matrix", "size", "index", "vector", "function"]


def test_an_abbreviation_keeps_its_name_and_shape():
    scope = declare("x[n]")
    for definition in ("p = softmax(x)", "last = n - 1", "twice(z) = 2*z"):
        scope = abbreviated(scope, definition)
    (statement,) = parse_statements("twice(p) @ x >= p[last]", scope)
    assert text(statement) == "(2*p) @ x >= p[last]"


def test_two_sums_over_one_sequence_keep_their_rows_apart():
    written = "sum(X, sum(X[i] @ X[j] for j in range(len(X)))) > 0"
    assert shown(written, UNSIZED) == "sum(sum(X, X[j] @ X[i]) for j in range(len(X))) > 0"


def test_a_long_integer_is_exact():
    digits = "1234567890" * 1000
    assert text(parse_term(digits, UNSIZED)) == digits


@pytest.mark.parametrize(
    ("written", "let"),
    [
        ("dk(x, x) == 0", ["dk(a, b) = diff(exp(a - b), a)"]),
        ("df(w) == w", ["f(u) = w*u", "df(u) = diff(f(u), u)"]),
        ("g(w) == w", ["df(u) = diff(w*u, u, 2)", "g(z) = df(z) + 1"]),
    ],
)
def test_a_derivative_that_could_be_partial_or_total_is_refused(written, let):
    with pytest.raises(InputError, match="partial or total"):
        make_claim(written, (), declare(let=let))


@pytest.mark.parametrize(
    ("written", "let", "meant"),
    [
        ("dk(x, y) > 0", ["dk(a, b) = diff(exp(a - b), a)"], "diff(exp(x - y), x) > 0"),
        ("D(t) + D(t**2) > 0", ["D(z) = diff(z, t)"], "diff(t, t) + diff(t**2, t) > 0"),
    ],
)
def test_a_derivative_in_a_let_is_written_out(written, let, meant):
    assert make_claim(written, (), declare(let=let)) == make_claim(meant, (), declare())
