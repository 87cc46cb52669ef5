"""Revalue a book of European options and its Greeks under spot and volatility shocks."""

import math

import numpy as np


def setup(size):
    n, shocks = (1003, 3) if size == "small" else (4000000, 10)
    k = np.arange(1, n + 1, dtype=np.int64)
    return {
        "spot": 80 + 40 * (7919 * k % 10007) / 10007,
        "strike": 70 + 60 * (6007 * k % 9973) / 9973,
        "maturity": 0.1 + 2.9 * (3571 * k % 8191) / 8191,
        "vol": 0.15 + 0.3 * (2311 * k % 7001) / 7001,
        "position": (1 + k % 7) / (4 * n),
        "rate": 0.03,
        "shock": np.linspace(-0.2, 0.2, shocks),
    }


def run(inp, xp):
    if xp is np:
        from scipy.special import ndtr
    else:
        from cupyx.scipy.special import ndtr
    spot, K, T, vol, q = (xp.asarray(inp[k]) for k in ("spot", "strike", "maturity", "vol", "position"))
    r = inp["rate"]

    pvK = K * xp.exp(-r * T)
    rows = []
    for shock in inp["shock"].tolist():
        S = spot * (1 + shock)
        sigma = xp.maximum(vol - shock / 2, 0.1)
        d1 = (xp.log(S / K) + (r + sigma * sigma / 2) * T) / (sigma * xp.sqrt(T))
        d2 = d1 - sigma * xp.sqrt(T)
        delta = ndtr(d1)
        calls = S * delta - pvK * ndtr(d2)
        puts = calls - S + pvK
        vega = S * xp.sqrt(T) * xp.exp(-0.5 * d1 * d1) / math.sqrt(2 * math.pi)
        rows.append(xp.stack([q @ calls, q @ puts, q @ (delta * S), q @ vega, calls.max()]))
    return xp.stack(rows)
