"""Materials in a hyperspectral cube: whitened anomaly scores, pure pixels, then a non-negative factorisation."""

import numpy as np
from hashing import uniform


def setup(size):
    m, n, bands, materials, iterations = (23, 17, 29, 3, 5) if size == "small" else (250, 200, 96, 6, 40)
    spectra = 0.5 + 0.4 * np.sin(np.outer(2 + 3 * np.arange(1, materials + 1), np.linspace(0.3, 3, bands)))
    shares = uniform(m * n, materials, 22) ** 4
    shares /= shares.sum(axis=1, keepdims=True)
    cube = (shares @ spectra + 0.04 * uniform(m * n, bands, 23)).reshape(n, m, bands)
    return {"cube": cube, "materials": materials, "iterations": iterations}


def run(inp, xp):
    cube = xp.asarray(inp["cube"])
    n, m, bands = cube.shape
    pixels, k = m * n, inp["materials"]
    X = cube.reshape(pixels, bands)

    centred = X - X.mean(axis=0)
    variances, V = xp.linalg.eigh(centred.T @ centred / (pixels - 1))
    whitened = centred @ (V / xp.sqrt(variances))
    anomaly = (whitened * whitened).sum(axis=1).reshape(n, m) / bands
    explained = xp.cumsum(variances[::-1]) / variances.sum()

    R, pure = X.copy(), []
    for _ in range(k):
        lengths = (R * R).sum(axis=1)
        p = int(lengths.argmax())
        pure.append(X[p])
        u = R[p] / xp.sqrt(lengths[p])
        R -= (R @ u)[:, None] * u
    S = xp.stack(pure)
    A = xp.maximum(X @ xp.linalg.solve(S @ S.T, S).T, 0.01)

    divergence = []
    for it in range(1, inp["iterations"] + 1):
        A *= (X / (A @ S)) @ S.T / S.sum(axis=1)
        S *= A.T @ (X / (A @ S)) / A.sum(axis=0)[:, None]
        if it % 5 == 0:
            Y = A @ S
            divergence.append((X * xp.log(X / Y) - X + Y).sum() / pixels)

    Y = A @ S
    angle = xp.arccos((X * Y).sum(axis=1) / xp.sqrt((X * X).sum(axis=1) * (Y * Y).sum(axis=1)))
    cover = ((A.argmax(axis=1) == xp.arange(k)[:, None]) & (A.max(axis=1) > 0.5)).mean(axis=1)
    return xp.concatenate(
        [S.T.ravel(), xp.stack(divergence), explained[:k], cover, angle.mean().reshape(1), anomaly.max(axis=1)]
    )
