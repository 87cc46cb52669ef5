"""Differentially expressed genes: quantile normalisation, moderated t scores and a permutation false discovery rate."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    genes, samples, permutations, batch = (403, 31, 21, 7) if size == "small" else (20000, 120, 800, 100)
    g, s = np.arange(1, genes + 1)[:, None], np.arange(1, samples + 1)
    treated = (s % 2 == 0).astype(float)
    effect = (g % 10 == 0) * (4 * uniform(genes, 1, 9) - 2)
    u = uniform(genes, samples, 10)
    level = 8 + np.sin(g) + effect * treated + 0.5 * np.log(u / (1 - u))
    order = np.argsort(uniform(samples, permutations, 12) + 1e-11 * s[:, None], axis=0)
    return {
        "intensity": (2**level * (0.5 + uniform(1, samples, 11))).T.copy(),
        "treated": treated,
        "shuffled": treated[order.T],
        "batch": batch,
        "thresholds": np.linspace(1, 2.5, 7).tolist(),
    }


def run(inp, xp):
    X = xp.log2(xp.asarray(inp["intensity"]))
    treated, shuffled = xp.asarray(inp["treated"]), xp.asarray(inp["shuffled"])
    samples, genes = X.shape
    permutations, batch, thresholds = len(shuffled), inp["batch"], inp["thresholds"]
    n1 = float(inp["treated"].sum())
    n0 = samples - n1

    place = xp.arange(samples)[:, None], xp.argsort(X, axis=1)
    X[place] = X[place].mean(axis=0)
    X -= X.mean(axis=0)
    X2 = X * X
    fudge = 0.5 * xp.median(X.std(axis=0, ddof=1)) / samples**0.5

    def score(groups):
        m1, m0 = groups @ X / n1, (1 - groups) @ X / n0
        v1 = (groups @ X2 - n1 * m1 * m1) / (n1 - 1)
        v0 = ((1 - groups) @ X2 - n0 * m0 * m0) / (n0 - 1)
        return (m1 - m0) / (xp.sqrt(v1 / n1 + v0 / n0) + fudge)

    observed = xp.sort(score(treated))[::-1]
    size = xp.abs(observed)
    expected, exceeded, by_chance, extremes = xp.zeros(genes), xp.zeros(genes), xp.zeros(len(thresholds)), []
    for first in range(0, permutations, batch):
        ranked = xp.sort(score(shuffled[first : first + batch]), axis=1)[:, ::-1]
        expected += ranked.sum(axis=0) / permutations
        d = xp.abs(ranked)
        exceeded += (d >= size).sum(axis=0)
        extremes.append(d.max(axis=1))
        by_chance += xp.stack([(d > t).sum() for t in thresholds]) / permutations

    fdr = by_chance / xp.maximum((size > xp.asarray(thresholds)[:, None]).sum(axis=1), 1)
    critical = xp.sort(xp.concatenate(extremes))[math.ceil(95 * permutations / 100) - 1]
    called = 100 * (xp.abs(observed - expected) > 0.5).mean()
    summary = xp.stack([critical, 100 * (size > critical).mean(), called, exceeded.mean() / permutations])
    return xp.concatenate([observed[:5], expected[:5], expected[-5:], fdr, summary])
