"""A mixture of Gaussians with full covariances, fitted by expectation-maximisation, one observation a column."""

import math

import numpy as np
from hashing import uniform_by_rows


def setup(size):
    n, d, K, max_iterations = (907, 3, 3, 5) if size == "small" else (300000, 8, 5, 30)
    U = uniform_by_rows(d, n, 17)
    noise = 0.55 * np.log(U / (1 - U))
    j = np.arange(1, d + 1)
    kj = np.outer(np.arange(1, K + 1), j)
    centres = 1.2 * np.sin(kj * 1.3 + 0.4)
    X = np.empty((d, n))
    for k in range(K):
        shape = np.eye(d) + 0.25 * np.cos((k + 1) * np.outer(j, j + 1))
        X[:, k::K] = shape.T @ noise[:, k::K] + centres[k, :, None]
    return {"X": X, "start": 0.6 * centres + 0.4 * np.cos(kj), "max_iterations": max_iterations}


def run(inp, xp):
    X, mu = xp.asarray(inp["X"]), xp.asarray(inp["start"])
    (d, n), K = X.shape, len(mu)
    weights = xp.full(K, 1 / K)
    Sigma = xp.tile(2 * xp.eye(d), (K, 1, 1))
    ridge = 1e-6 * xp.eye(d)

    D = X - mu[:, :, None]
    previous = -math.inf
    for _ in range(inp["max_iterations"]):
        R = xp.linalg.cholesky(Sigma)
        Z = xp.linalg.inv(R) @ D
        Z *= Z
        offset = xp.log(weights) - xp.log(R.diagonal(axis1=1, axis2=2)).sum(axis=1) - d / 2 * math.log(2 * math.pi)
        L = offset[:, None] - 0.5 * Z.sum(axis=1)
        top = L.max(axis=0)
        evidence = top + xp.log(xp.exp(L - top).sum(axis=0))
        resp = xp.exp(L - evidence)

        Nk = resp.sum(axis=1)
        weights = Nk / n
        mu = resp @ X.T / Nk[:, None]
        D = X - mu[:, :, None]
        for k in range(K):
            Sigma[k] = (D[k] * resp[k]) @ D[k].T / Nk[k] + ridge

        loglik = evidence.mean()
        if loglik - previous < 1e-9:
            break
        previous = loglik

    confident = resp.max(axis=0) > 0.8
    shares = ((resp.argmax(axis=0) == xp.arange(K)[:, None]) & confident).mean(axis=1)
    return xp.concatenate([loglik.reshape(1), weights, shares, mu.T.ravel(), Sigma.ravel()])
