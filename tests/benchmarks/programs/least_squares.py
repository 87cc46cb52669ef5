"""Weighted least squares by QR, then a ridge path through the Cholesky factor."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    m, n, ridge = (151, 67, [0.1, 10]) if size == "small" else (4096, 2048, [0.1, 1, 10, 100])
    A = uniform(m, n, 5) - 0.5
    B = A @ np.cos(np.outer(np.arange(1, n + 1), [0.1, 0.2, 0.3])) + uniform(m, 3, 6) - 0.5
    return {"A": A, "B": B, "weight": 1 + 0.5 * np.sin(np.arange(1, m + 1)), "ridge": ridge}


def run(inp, xp):
    if xp is np:
        from scipy.linalg import solve_triangular
    else:
        from cupyx.scipy.linalg import solve_triangular
    s = xp.sqrt(xp.asarray(inp["weight"]))[:, None]
    A = s * xp.asarray(inp["A"])
    B = s * xp.asarray(inp["B"])
    m, n = A.shape
    out = xp.zeros((n + 2, len(inp["ridge"]) + 1))

    Q, R = xp.linalg.qr(A)  # as backslash does; lstsq would take a much slower SVD
    X = solve_triangular(R, Q.T @ B)
    out[:n, 0] = X[:, 0]
    out[n, 0] = xp.linalg.norm(A @ X - B) / math.sqrt(m)

    N = A.T @ A
    rhs = A.T @ B
    for j, ridge in enumerate(inp["ridge"], 1):
        L = xp.linalg.cholesky(N + ridge * xp.eye(n))
        X = solve_triangular(L.T, solve_triangular(L, rhs, lower=True))
        out[:n, j] = X[:, -1]
        out[n, j] = xp.linalg.norm(A @ X - B) / math.sqrt(m)
        out[n + 1, j] = 2 * xp.log(L.diagonal()).sum() / n
    return out
