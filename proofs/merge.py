"""Section 3. An r x d matrix is a square one padded with zeros, so this covers every r."""

import symattn


@symattn.script("merge", "A factored head is the head (K^T Q, V^T w_o)", origin="paper")
def merge(p: symattn.Proof) -> None:
    p.declare(vectors="a b v w_o", matrices="K Q V G H", sequences="X")
    p.let("Z", "sum(X, exp((K @ X[i]) @ (Q @ X[-1])))")
    p.let("f", "sum(X, exp((K @ X[i]) @ (Q @ X[-1]))/Z * (w_o @ (V @ X[i])))")

    p.have("(K @ a) @ (Q @ b) == a @ (K.T @ Q) @ b", "a score sees K and Q only through K^T Q")
    p.have("w_o @ (V @ a) == a @ (V.T @ w_o)", "a value sees V and w_o only through V^T w_o")
    p.have("f == attn(K.T @ Q, V.T @ w_o, X)", "so the factored head is a merged one", name="merge")
    p.have(
        "attn((G @ K).T @ (H @ Q), v, X) == attn(K.T @ Q, v, X)",
        "with H the inverse of G^T, other factors give the same head",
        assume="G.T @ H @ Q == Q",
    )
    p.refute("f == attn(Q.T @ K, V.T @ w_o, X)", "the order of K and Q matters")


if __name__ == "__main__":
    symattn.run_script(__file__)
