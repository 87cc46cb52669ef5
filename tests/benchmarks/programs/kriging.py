"""Ore grades kriged from boreholes onto a grid, with the range chosen by likelihood, and a grade-tonnage curve."""

import numpy as np
from hashing import uniform


def setup(size):
    if size == "small":
        n, nx, ny, block, ranges = 71, 23, 19, 150, [0.1, 0.2, 0.4]
    else:
        n, nx, ny, block, ranges = 500, 280, 250, 10000, [0.05, 0.1, 0.15, 0.2, 0.3, 0.4]
    holes = uniform(n, 2, 6)
    x, y = holes.T
    grade = 2 + 0.6 * x + np.sin(9 * x) * np.cos(7 * y) + 0.4 * np.sin(23 * x * y)
    grade += 0.5 * (uniform(n, 1, 7).ravel() - 0.5)
    X, Y = np.meshgrid(np.linspace(0, 1, nx), np.linspace(0, 1, ny))
    targets = np.column_stack([X.ravel(), Y.ravel()])
    return {
        "holes": holes,
        "grade": grade,
        "targets": targets,
        "block": block,
        "ranges": ranges,
        "nugget": 0.05,
        "cutoffs": np.linspace(1, 3, 9),
    }


def run(inp, xp):
    if xp is np:
        from scipy.special import erfc
    else:
        from cupyx.scipy.special import erfc

    holes, z, targets, cutoffs = (xp.asarray(inp[k]) for k in ("holes", "grade", "targets", "cutoffs"))
    n, nugget = len(z), inp["nugget"]
    F = xp.column_stack([xp.ones(n), holes])

    def matern(A, B, reach):
        h = xp.hypot(A[:, :1] - B[:, 0], A[:, 1:] - B[:, 1]) * (3**0.5 / reach)
        return (1 + h) * xp.exp(-h)

    def fit(reach):
        K = matern(holes, holes, reach) + nugget * xp.eye(n)
        L = xp.linalg.cholesky(K)
        W = xp.linalg.solve(K, xp.column_stack([F, z]))
        trend = xp.linalg.solve(F.T @ W[:, :3], F.T @ W[:, 3])
        weights = W[:, 3] - W[:, :3] @ trend
        sill = (z - F @ trend) @ weights / n
        return xp.log(sill) + 2 * xp.log(L.diagonal()).mean(), K, reach, trend, weights, sill

    models = [fit(reach) for reach in inp["ranges"]]
    deviances = xp.stack([model[0] for model in models])
    _, K, reach, trend, weights, sill = models[int(deviances.argmin())]
    Kinv = xp.linalg.inv(K)
    left_out = weights / Kinv.diagonal()

    estimate, spread = trend[0] + targets @ trend[1:], xp.empty(len(targets))
    for first in range(0, len(targets), inp["block"]):
        rows = slice(first, first + inp["block"])
        C = matern(targets[rows], holes, reach)
        estimate[rows] += C @ weights
        spread[rows] = xp.sqrt(sill * (1 + nugget - (C @ Kinv * C).sum(axis=1)))

    chance = 0.5 * erfc((cutoffs[:, None] - estimate) / (2**0.5 * spread))
    summary = xp.stack([xp.linalg.norm(left_out) / n**0.5, spread.mean(), spread.max()])
    return xp.concatenate([deviances, trend, summary, chance.mean(axis=1), chance @ estimate / chance.sum(axis=1)])
