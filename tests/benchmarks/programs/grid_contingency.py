"""Screen every single-line outage of a power grid through the day with DC distribution factors."""

import numpy as np
from hashing import uniform


def setup(size):
    nb, chords, hours = (41, 26, 3) if size == "small" else (2400, 1400, 16)
    nl = nb + chords
    u = uniform(chords, 2, 11)
    start = (nb * u[:, 0]).astype(np.int64)
    source = np.concatenate([np.arange(nb), start])
    sink = np.concatenate([np.arange(1, nb + 1), start + 2 + (nb / 3 * u[:, 1]).astype(np.int64)]) % nb
    incidence = np.zeros((nl, nb))
    incidence[np.arange(nl), source] = 1
    incidence[np.arange(nl), sink] = -1
    line, u = uniform(nl, 2, 12), uniform(nb, 3, 13)
    angle = np.pi * np.arange(1, hours + 1) / 12
    demand = 60 * u[:, :1] * (1 + 0.3 * np.sin(angle)) + 15 * u[:, 1:2] * np.cos(angle) ** 2
    share = u[:, 2:] ** 4
    return {
        "incidence": incidence,
        "injection": share / share.sum() * demand.sum(axis=0) - demand,
        "reactance": 0.02 + 0.1 * line[:, :1],
        "rating": 90 + 120 * line[:, 1:],
        "from": source,
        "to": sink,
    }


def run(inp, xp):
    A, P, rating, x = (xp.asarray(inp[k]) for k in ("incidence", "injection", "rating", "reactance"))
    source, sink = xp.asarray(inp["from"]), xp.asarray(inp["to"])
    nl = len(A)

    A = A[:, 1:]
    Bf = A / x
    ptdf = xp.hstack([xp.zeros((nl, 1)), xp.linalg.solve(A.T @ Bf, Bf.T).T])
    H = ptdf[:, source] - ptdf[:, sink]
    lodf = H / (1 - H.diagonal())
    xp.fill_diagonal(lodf, -1)
    lodf /= rating

    flows = ptdf @ P
    rows = []
    for h in range(P.shape[1]):
        base = flows[:, h, None] / rating
        loading = xp.abs(base + lodf * flows[:, h])
        worst = loading.max(axis=0)
        severity = xp.sort((loading * loading).mean(axis=0))
        overloaded = xp.count_nonzero(loading > 1) / nl**2
        rows.append(xp.stack([xp.abs(base).max(), worst.mean(), worst.max(), overloaded, severity[-10:].mean()]))
    return xp.stack(rows)
