"""A bootstrap particle filter that tracks a turning target from ranges and bearings, one particle a column."""

import math

import numpy as np
from hashing import uniform_by_rows


def setup(size):
    n, steps = (1501, 5) if size == "small" else (750000, 40)
    t = np.arange(1, steps + 1)
    x, y = 60 + 50 * np.sin(0.03 * t), 90 - 50 * np.cos(0.03 * t)
    return {
        "noise": math.sqrt(12) * (uniform_by_rows(4, n, 5) - 0.5),
        "ranges": (np.sqrt(x**2 + y**2) + 0.8 * np.sin(2.3 * t)).tolist(),
        "bearings": (np.arctan2(y, x) + 0.015 * np.cos(1.7 * t)).tolist(),
    }


def run(inp, xp):
    noise = xp.asarray(inp["noise"])
    n, steps = noise.shape[1], len(inp["ranges"])
    sigma_range, sigma_bearing = 1.0, 0.02
    F = xp.array([[1.0, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]])
    G = 0.15 * xp.array([[0.5, 0], [0, 0.5], [1, 0], [0, 1]])

    X = xp.array([[60], [40], [1.5], [0]]) + noise * xp.array([[2], [2], [0.4], [0.4]])
    logw, comb = xp.zeros(n), xp.arange(n) + 0.5
    out = xp.zeros((steps, 6))
    for t in range(steps):
        # Each step takes the table of noise from another column on.
        X = F @ X
        X += G @ xp.roll(noise[:2], -(7919 * (t + 1) % n), axis=1)

        dr = xp.hypot(X[0], X[1]) - inp["ranges"][t]
        db = xp.arctan2(X[1], X[0]) - inp["bearings"][t]
        db -= 2 * math.pi * xp.rint(db / (2 * math.pi))
        logw -= 0.5 * ((dr / sigma_range) ** 2 + (db / sigma_bearing) ** 2)
        likelihood = xp.exp(logw - logw.max())
        w = likelihood / likelihood.sum()

        estimate = X @ w
        effective = 1 / (w @ w)
        out[t, :4] = estimate
        out[t, 4] = xp.sqrt(w @ ((X[0] - estimate[0]) ** 2 + (X[1] - estimate[1]) ** 2))
        out[t, 5] = effective / n

        if effective < n / 2:
            # Systematic resampling, on whole tickets so that the running sum is exact.
            edges = xp.rint(1000 * likelihood).cumsum()
            draws = xp.floor(comb * edges[-1] / n) + 0.5
            X = X[:, xp.searchsorted(edges, draws)]
            logw.fill(0)
    return out
