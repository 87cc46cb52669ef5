"""Lloyd's k-means on overlapping clouds, one observation per row."""

import numpy as np
from hashing import uniform


def setup(size):
    n, d, k, iterations = (1501, 7, 5, 4) if size == "small" else (300000, 16, 24, 20)
    X = uniform(k, d, 1)[np.arange(n) % k] + 1.5 * (uniform(n, d, 2) - 0.5)
    return {"X": X, "k": k, "iterations": iterations}


def run(inp, xp):
    X = xp.asarray(inp["X"])
    n, k = len(X), inp["k"]

    C = X[:k]
    x2 = (X * X).sum(axis=1, keepdims=True)
    clusters = xp.arange(k)[:, None]
    for _ in range(inp["iterations"]):
        D = X @ (-2 * C.T)
        D += x2
        D += (C * C).sum(axis=1)
        members = (D.argmin(axis=1) == clusters).astype(float)
        count = members.sum(axis=1, keepdims=True)
        C = xp.where(count > 0, members @ X / xp.maximum(count, 1), C)

    return xp.concatenate([C.T.ravel(), count.ravel() / n, D.min(axis=1).mean().reshape(1)])
