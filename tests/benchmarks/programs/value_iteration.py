"""A household's saving under uncertain income, by value iteration on a grid of assets."""

import math

import numpy as np


def setup(size):
    na, nz, max_iterations = (53, 3, 5) if size == "small" else (1000, 7, 90)
    z = np.linspace(-0.6, 0.6, nz)
    P = np.exp(-((z - 0.8 * z[:, None]) ** 2) / (2 * 0.2**2))
    return {
        "assets": 20 * np.linspace(0, 1, na) ** 2,
        "income": np.exp(z),
        "transition": P / P.sum(axis=1, keepdims=True),
        "beta": 0.9,
        "interest": 0.08,
        "aversion": 2.5,
        "max_iterations": max_iterations,
    }


def run(inp, xp):
    a, income, P = (xp.asarray(inp[name]) for name in ("assets", "income", "transition"))
    g = inp["aversion"]

    # The utility by income, assets now and assets next.
    cash = (1 + inp["interest"]) * a + income[:, None]
    c = cash[:, :, None] - a
    utility = xp.where(c > 0, xp.maximum(c, 1e-100) ** (1 - g) / (1 - g), -math.inf)

    V, values = xp.zeros_like(cash), xp.empty_like(utility)
    gap, iterations = math.inf, 0
    while gap > 1e-4 and iterations < inp["max_iterations"]:
        expected = inp["beta"] * (P @ V)
        xp.add(utility, expected[:, None, :], out=values)
        Vnew = values.max(axis=2)
        gap = float(abs(Vnew - V).max())
        V = Vnew
        iterations += 1

    consumption = cash - a[values.argmax(axis=2)]
    stride = math.ceil(len(a) / 50)
    return xp.concatenate([V[:, ::stride].ravel(), consumption[:, ::stride].ravel(), xp.array([gap, iterations])])
