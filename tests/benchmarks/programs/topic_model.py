"""Topics of a document collection by non-negative factorisation of word counts, then similar documents."""

import numpy as np
from hashing import uniform


def setup(size):
    words, docs, k, iterations = (131, 77, 5, 6) if size == "small" else (3500, 2400, 32, 36)
    expected = uniform(words, k, 61) ** 8 @ uniform(k, docs, 62) ** 6 * 50 / k
    return {
        "counts": np.floor(2 * expected * uniform(words, docs, 63) + 0.7),
        "W": 0.1 + uniform(words, k, 64),
        "H": 0.1 + uniform(k, docs, 65),
        "iterations": iterations,
    }


def run(inp, xp):
    V, W, H = xp.asarray(inp["counts"]), xp.array(inp["W"]), xp.array(inp["H"])
    tiny = 1e-9

    idf = xp.log((1 + V.shape[1]) / (1 + (V > 0).sum(axis=1, keepdims=True))) + 1
    V = xp.log1p(V) * idf
    present = xp.flatnonzero(V)
    v = V.take(present)

    divergence = []
    for it in range(1, inp["iterations"] + 1):
        H *= W.T @ (V / (W @ H + tiny)) / W.sum(axis=0)[:, None]
        W *= (V / (W @ H + tiny)) @ H.T / H.sum(axis=1)
        if it % 3 == 0:
            model = W @ H
            divergence.append((v @ xp.log(v / model.take(present)) - v.sum() + model.sum()) / V.size)

    mass = W.sum(axis=0)
    W /= mass
    H *= mass[:, None]
    top = xp.sort(W, axis=0)[-10:].sum(axis=0)
    entropy = -(W * xp.log2(W + tiny)).sum(axis=0)

    unit = H / (xp.linalg.norm(H, axis=0) + tiny)
    cosine = unit.T @ unit
    xp.fill_diagonal(cosine, -1)
    return xp.concatenate([xp.stack(divergence), top, entropy / 10, H.sum(axis=1) / H.sum(), cosine.max(axis=1)])
