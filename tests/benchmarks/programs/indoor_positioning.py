"""Locate phones from Wi-Fi fingerprints: principal components by subspace iteration, then nearest neighbours."""

import math

import numpy as np
from hashing import uniform


def listen(xy, ap, seed):
    d2 = ((xy[:, None] - ap) ** 2).sum(axis=2)
    rss = -35 - 16 * np.log10(d2 + 9) + 10 * (uniform(len(xy), len(ap), seed) - 0.5)
    return np.where(rss < -92, np.nan, rss)


def setup(size):
    n, q, m, rank, batch = (401, 90, 24, 6, 50) if size == "small" else (8000, 4000, 256, 20, 1000)
    ap, survey, phones = (uniform(count, 2, seed) * [120, 80] for count, seed in ((m, 871), (n, 872), (q, 873)))
    return {
        "survey_xy": survey,
        "phone_xy": phones,
        "survey": listen(survey, ap, 874),
        "phones": listen(phones, ap, 875),
        "start": uniform(m, rank, 876) - 0.5,
        "batch": batch,
        "k": 7,
    }


def run(inp, xp):
    def clean(X):
        X = xp.where(xp.isnan(X), -100, X)
        return X - X.mean(axis=1, keepdims=True)

    X, Y = clean(xp.asarray(inp["survey"])), clean(xp.asarray(inp["phones"]))
    xy, Q = xp.asarray(inp["survey_xy"]), xp.asarray(inp["start"])
    mu = X.mean(axis=0)
    X -= mu
    Y -= mu

    for _ in range(8):
        Q, _ = xp.linalg.qr(X.T @ (X @ Q))
    A, B = X @ Q, Y @ Q
    explained = xp.linalg.eigvalsh(A.T @ A)[::-1] / (X * X).sum()

    aa, estimates = (A * A).sum(axis=1), []
    for first in range(0, len(B), inp["batch"]):
        b = B[first : first + inp["batch"]]
        d2 = aa + (b * b).sum(axis=1, keepdims=True) - 2 * b @ A.T
        near = xp.argsort(d2, axis=1)[:, : inp["k"]]
        w = 1 / xp.sqrt(xp.take_along_axis(d2, near, axis=1))[:, :, None]
        estimates.append((w * xy[near]).sum(axis=1) / w.sum(axis=1))

    miss = xp.concatenate(estimates) - xp.asarray(inp["phone_xy"])
    err = xp.sort(xp.hypot(miss[:, 0], miss[:, 1]))
    ranks = xp.asarray([math.ceil(p * len(err) / 100) - 1 for p in (50, 75, 95)])
    return xp.concatenate([explained, err.mean().reshape(1), err[ranks], xp.cov(miss.T).ravel()])
