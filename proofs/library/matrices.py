"""Norms of matrices, and semidefinite matrices."""

import symattn


@symattn.script("matrices", "Matrices", origin="extension")
def lemmas(p: symattn.Proof) -> None:
    p.declare(
        vectors="x[n] y[n] u[m]",
        matrices="A[m, n] B[m, n] C[n, r] H[n, n]",
        indices=["i < m", "g < n", "h < n"],
    )
    p.let("dot", "sum(A[j] @ B[j] for j in range(m))")

    p.have("abs(dot) <= norm(A)*norm(B)", "Cauchy-Schwarz", name="cauchy-schwarz-matrices")
    p.have("norm(A + B) <= norm(A) + norm(B)", "the triangle inequality", name="triangle-frobenius")
    p.have("norm(A @ x) <= opnorm(A)*norm(x)", "the spectral norm's definition", name="spectral")
    p.have(
        "norm(A @ x) <= norm(A)*norm(x)",
        "Cauchy-Schwarz, row by row",
        name="frobenius-times-vector",
    )
    p.have("(u @ A) @ x == u @ (A @ x)", "exchanging two sums", name="associativity")
    p.have("sum(u @ A) == u @ (A @ ones(n))", "exchanging two sums", name="exchange")
    p.have("opnorm(A) <= norm(A)", "comparing norms", name="spectral-below-frobenius")
    bilinear = p.have(
        "abs(u @ (A @ x)) <= opnorm(A)*norm(u)*norm(x)",
        "the spectral norm as a form",
        name="bilinear",
    )
    image = p.have(
        "norm(u @ A) <= opnorm(A)*norm(u)",
        "the spectral norm, from the left",
        using=[bilinear.at(x="u @ A")],
        name="spectral-from-the-left",
    )
    p.have(
        "opnorm(A.T) <= opnorm(A)",
        "transposing keeps the spectral norm",
        using=[image],
        name="spectral-of-transpose",
    )
    apart = p.have("norm(A @ x + B @ x) <= (opnorm(A) + opnorm(B))*norm(x)")
    together = p.have("norm((A + B) @ x) <= (opnorm(A) + opnorm(B))*norm(x)", using=[apart])
    triangle = p.have(
        "opnorm(A + B) <= opnorm(A) + opnorm(B)",
        "the triangle inequality",
        using=[together],
        name="triangle-spectral",
    )
    turned = p.have("opnorm(B - A) == opnorm(A - B)")
    p.have(
        "abs(opnorm(A) - opnorm(B)) <= opnorm(A - B)",
        "the reverse triangle inequality",
        using=[triangle.at(A="B", B="A - B"), triangle.at(B="B - A"), turned],
        name="reverse-triangle-spectral",
    )
    p.have("opnorm(A @ C) <= opnorm(A)*opnorm(C)", "submultiplicativity", name="spectral-product")
    right = p.have(
        "norm(A @ C) <= norm(A)*opnorm(C)", "submultiplicativity", name="frobenius-by-spectral"
    )
    p.have(
        "norm(A @ C) <= opnorm(A)*norm(C)",
        "submultiplicativity",
        using=[right.at(A="C.T", C="A.T")],
        name="spectral-by-frobenius",
    )
    p.have("norm(A @ C) <= norm(A)*norm(C)", "submultiplicativity", name="frobenius-product")
    row = p.have(
        "norm(A[i]) <= opnorm(A)",
        "a row is the image of an axis",
        using=[image.at(u="basis(m, i)")],
        name="row-below-spectral",
    )
    p.have(
        "norm(A) <= sqrt(m)*opnorm(A)",
        "comparing norms",
        using=[row],
        name="frobenius-below-root-spectral",
    )

    p.have(
        "abs(x @ (H @ x)) <= opnorm(H)*norm(x)**2",
        "the spectral norm as a form",
        using=[bilinear.at(A="H", u="x")],
        name="form-below-spectral",
    )
    rows, columns = "norm(A, inf)", "norm(A, 1)"
    row_by_row = p.have("(A[i] @ x)**2 <= norm(A[i], 1)*(abs(A[i]) @ x**2)")
    weighted = p.have(f"norm(A @ x)**2 <= {rows}*sum(abs(A) @ x**2)", using=[row_by_row])
    by_columns = p.have(f"sum(abs(A) @ x**2) <= {columns}*norm(x)**2")
    schur = p.have(f"norm(A @ x)**2 <= {rows}*{columns}*norm(x)**2", using=[weighted, by_columns])
    p.have(f"opnorm(A)**2 <= {rows}*{columns}", "Schur's test", using=[schur], name="schur-test")

    form = p.have("x @ H @ x >= 0", assume="psd(H)")
    line = p.have(
        "a**2*(x @ H @ x) + 2*a*b*(x @ H @ y) + b**2*(y @ H @ y) >= 0",
        assume="psd(H)",
        using=[form.at(x="a*x + b*y")],
    )
    xx, xy, yy = "x @ H @ x", "x @ H @ y", "y @ H @ y"
    schwarz = p.have(
        f"({xy})**2 <= ({xx})*({yy})",
        "Cauchy-Schwarz for a semidefinite form",
        assume="psd(H)",
        using=[form, form.at(x="y"), line.at(a=yy, b=f"-({xy})"), line.at(a=xy, b=f"-({xx}) - 1")],
        name="semidefinite-cauchy-schwarz",
    )
    pair = p.have(
        "2*x[g]*x[h]*H[g, h] <= x[g]**2*H[h, h] + x[h]**2*H[g, g]",
        assume="psd(H)",
        using=[form.at(x="x[h]*basis(n, g) - x[g]*basis(n, h)")],
    )
    every = p.have(
        "all(2*x[a]*x[b]*H[a, b] <= x[a]**2*H[b, b] + x[b]**2*H[a, a] "
        "for a in range(n) for b in range(n))",
        assume="psd(H)",
        using=[pair],
    )
    p.have(
        "x @ (H @ x) <= trace(H)*norm(x)**2",
        "no eigenvalue is above the trace",
        assume="psd(H)",
        using=[every],
        name="form-below-trace",
    )
    below = p.have("y @ H @ y <= L*(y @ y)", assume="psd(L*eye(n) - H)")
    bounds = ["s**2 <= a*b", "b <= L*s", "0 <= a", "0 <= L*a"]
    product = p.have("s**2 <= L*a*s", assume=bounds[:3])
    cancelled = p.have("s <= L*a", assume=bounds, using=[product])
    signs = p.have("0 <= L*a", assume=["0 <= a <= L*s", "s >= 0"], split="L")
    image_form = "(H @ x) @ H @ (H @ x)"
    symmetric = p.have("x @ H @ (H @ x) == norm(H @ x)**2", assume="psd(H)")
    cocoercive = p.have(
        "norm(H @ x)**2 <= L*(x @ H @ x)",
        "co-coercivity",
        assume=["psd(H)", "psd(L*eye(n) - H)"],
        using=[
            form,
            below.at(y="x"),
            below.at(y="H @ x"),
            schwarz.at(y="H @ x"),
            symmetric,
            signs.at(a=xx, s="x @ x"),
            cancelled.at(s="norm(H @ x)**2", a=xx, b=image_form),
        ],
        name="cocoercive-matrix",
    )
    between = ["psd(H)", "psd(L*eye(n) - H)"]
    level = p.have("L >= 0", assume=between, using=[form.at(x="ones(n)"), below.at(y="ones(n)")])
    scaled = p.have(
        "norm(H @ x)**2 <= L**2*norm(x)**2",
        assume=between,
        using=[cocoercive, below.at(y="x"), level],
    )
    p.have(
        "opnorm(H) <= L",
        "the bounds on a semidefinite matrix",
        assume=between,
        using=[scaled, level],
        name="spectral-of-semidefinite",
    )
