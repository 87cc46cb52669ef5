"""Oil yield of a three-stage separator train over many feeds and settings, by Rachford-Rice flashes."""

import numpy as np
from hashing import uniform


def setup(size):
    n, halvings = (701, 6) if size == "small" else (450000, 12)
    z = (0.2 + uniform(n, 8, 121)) * [30, 9, 7, 5, 4, 5, 22, 18]
    u = uniform(n, 4, 122).T
    return {
        "Tc": np.array([190.6, 305.3, 369.8, 425.1, 469.7, 507.6, 617.7, 768]),
        "Pc": np.array([46, 48.7, 42.5, 38, 33.7, 30.3, 21.1, 11.6]),
        "omega": np.array([0.011, 0.099, 0.152, 0.2, 0.252, 0.301, 0.49, 0.907]),
        "molar": np.array([16, 30.1, 44.1, 58.1, 72.2, 86.2, 142.3, 282.5]),
        "feed": np.ascontiguousarray(z.T / z.sum(axis=1)),
        "pressure": np.stack([30 + 70 * u[0], 4 + 16 * u[1], np.full(n, 1.013)]),
        "temperature": np.stack([310 + 50 * u[2], 300 + 30 * u[3], np.full(n, 293.0)]),
        "halvings": halvings,
    }


def vapour_fraction(z, K, halvings, xp):
    V = ((z / K).sum(axis=0) <= 1).astype(float)
    split = xp.flatnonzero(((z * K).sum(axis=0) > 1) & (V == 0))
    z, A = z.take(split, axis=1), K.take(split, axis=1) - 1
    zA = z * A

    lo, hi = xp.zeros(split.size), xp.ones(split.size)
    for _ in range(halvings):
        v = (lo + hi) / 2
        above = (zA / (1 + v * A)).sum(axis=0) > 0
        lo, hi = xp.where(above, v, lo), xp.where(above, hi, v)
    v = (lo + hi) / 2
    for _ in range(4):
        t = A / (1 + v * A)
        zt = z * t
        v = xp.minimum(xp.maximum(v + zt.sum(axis=0) / (zt * t).sum(axis=0), lo), hi)
    V[split] = v
    return V


def run(inp, xp):
    z, pressure, temperature, molar = (xp.asarray(inp[k]) for k in ("feed", "pressure", "temperature", "molar"))
    Tc, Pc, omega = (xp.asarray(inp[k])[:, None] for k in ("Tc", "Pc", "omega"))
    slope = 5.373 * (1 + omega)
    supplied = molar @ z

    liquid, rows = 1.0, []
    for P, T in zip(pressure, temperature, strict=True):
        K = Pc / P * xp.exp(slope - slope * Tc / T)
        V = vapour_fraction(z, K, inp["halvings"], xp)
        z = z / (1 + V * (K - 1))
        gas = (K * z) @ (liquid * V)
        liquid = liquid * (1 - V)
        rows.append(xp.concatenate([xp.stack([V.mean(), (V > 0).mean()]), gas / gas.sum()]))

    recovered = liquid * (molar @ z) / supplied
    k = int(recovered.argmax())
    rows.append(xp.concatenate([xp.stack([recovered[k], recovered.mean()]), z[:, k]]))
    return xp.stack(rows)
