"""Cox regression of time to loan default by Newton's method, then Kaplan-Meier curves by risk group."""

from itertools import pairwise

import numpy as np
from hashing import uniform


def setup(size):
    n, d, penalties = (1103, 5, [30, 0]) if size == "small" else (400000, 20, [1e5, 1e4, 1e3, 0])
    X = uniform(n, d, 131)
    X[:, :2] = X[:, :2] > 0.6
    u = uniform(n, 2, 132)
    failure = 60 * (-np.log(u[:, 0]) / np.exp((X - 0.5) @ np.cos(np.arange(1, d + 1)))) ** (1 / 1.3)
    followed = 12 + 84 * u[:, 1]
    return {
        "X": np.ascontiguousarray(X.T),
        "months": np.minimum(failure, followed),
        "event": (failure < followed).astype(float),
        "penalties": penalties,
        "iterations": 4,
        "horizons": np.array([12.0, 24, 48, 72]),
    }


def run(inp, xp):
    X, months, event, horizons = (xp.asarray(inp[k]) for k in ("X", "months", "event", "horizons"))
    order = xp.argsort(-months)
    X, months, event = X.take(order, axis=1), months[order], event[order]
    d, n = X.shape
    X -= X.mean(axis=1, keepdims=True)
    failed = xp.flatnonzero(event)

    b, parts = xp.zeros(d), []
    for penalty in inp["penalties"]:
        for _ in range(inp["iterations"]):
            score = b @ X
            risk = xp.exp(score)
            S0 = xp.cumsum(risk)
            weighted = X * risk
            expected = xp.cumsum(weighted, axis=1).take(failed, axis=1) / S0[failed]
            hazard = xp.cumsum((event / S0)[::-1])[::-1]
            slope = X @ (event - risk * hazard) - penalty * b
            information = weighted @ (X * hazard).T - expected @ expected.T + penalty * xp.eye(d)
            b = b + xp.linalg.solve(information, slope)
        parts += [b, (score[failed] - xp.log(S0[failed] / n)).mean().reshape(1)]
    parts.append(10 * xp.sqrt(xp.linalg.inv(information).diagonal()))

    score = b @ X
    for low, high in pairwise([-np.inf, -0.5, 0, 0.5, np.inf]):
        group = xp.flatnonzero((score > low) & (score <= high))
        survives = 1 - event[group] / xp.arange(1, group.size + 1)
        parts.append(xp.where(months[group] <= horizons[:, None], survives, 1.0).prod(axis=1))
    return xp.concatenate(parts)
