"""Side-channel evaluation of a simulated cipher chip: correlate its supply current with the bits of the first round."""

import math

import numpy as np
from hashing import uniform


def popcount(v):
    return sum((v >> k) & 1 for k in range(8)).astype(float)


def setup(size):
    n, count, samples = (401, 2, 23) if size == "small" else (30000, 16, 200)
    sbox = np.argsort(-uniform(256, 1, 841).ravel()).astype(np.uint8)
    key = (256 * uniform(1, count, 842)).astype(np.uint8)
    plain = (256 * uniform(n, count, 843)).astype(np.uint8)
    current = 60 * uniform(n, samples, 844) + 20 * uniform(n, 1, 845)
    current[:, 9 : 10 * count : 10] += 5 * popcount(sbox[plain ^ key])
    return {"sbox": sbox, "plain": plain, "traces": current.astype(np.int16)}


def zscore(X, xp):
    X = X - X.mean(axis=0)
    return X / xp.sqrt((X * X).sum(axis=0) / (len(X) - 1))


def run(inp, xp):
    T, P, sbox = xp.asarray(inp["traces"]).astype(float), xp.asarray(inp["plain"]), xp.asarray(inp["sbox"])
    n, samples = T.shape
    T -= T.mean(axis=1, keepdims=True)
    Z = zscore(T, xp)
    weight = xp.asarray(popcount(inp["sbox"]))
    guesses = xp.arange(256, dtype=np.uint8)

    rows = []
    for column in P.T:
        state = column[:, None] ^ guesses
        R = xp.abs(zscore(weight[state], xp).T @ Z) / (n - 1)
        peak = R.max(axis=1)
        ranked, guess = xp.sort(peak), peak.argmax()
        t = R[guess].argmax()

        high = (sbox[state[:, guess]] & 128) != 0
        sample = T[:, t]
        t1, t0 = sample[high], sample[~high]
        welch = (t1.mean() - t0.mean()) / xp.sqrt(t1.var(ddof=1) / len(t1) + t0.var(ddof=1) / len(t0))
        middle = ranked[127:129].mean()
        rows.append(xp.stack([guess / 255, (t + 1) / samples, ranked[-1], ranked[-2], middle, welch / math.sqrt(n)]))
    return xp.stack(rows)
