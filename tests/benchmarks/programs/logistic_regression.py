"""Ridge logistic regression on standardised features, by gradient descent with momentum."""

import numpy as np
from hashing import uniform


def setup(size):
    n, d, iterations = (1201, 13, 6) if size == "small" else (125000, 64, 60)
    U = uniform(n, d, 3) - 0.5
    j = np.arange(1, d + 1)
    y = uniform(n, 1, 4).ravel() < 1 / (1 + np.exp(-0.3 - U @ np.cos(j)))
    return {"X": U * j + 10, "y": y.astype(float), "rate": 1.0, "ridge": 1e-3, "iterations": iterations}


def run(inp, xp):
    X, y = xp.asarray(inp["X"]), xp.asarray(inp["y"])
    n, d = X.shape

    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    X = xp.hstack([xp.ones((n, 1)), X])

    w, v = xp.zeros(d + 1), xp.zeros(d + 1)
    loss = xp.zeros(inp["iterations"])
    for it in range(inp["iterations"]):
        p = 1 / (1 + xp.exp(-(X @ w)))
        loss[it] = -(y * xp.log(p) + (1 - y) * xp.log(1 - p)).mean()
        g = (p - y) @ X / n
        g[1:] += inp["ridge"] * w[1:]
        v *= 0.5
        v -= inp["rate"] * g
        w += v

    accuracy = ((X @ w > 0) == (y == 1)).mean()
    return xp.concatenate([w, loss, accuracy.reshape(1)])
