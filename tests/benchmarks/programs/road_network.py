"""Quickest routes between all towns of a road network, trips by a gravity model, and the length of those routes."""

import numpy as np
from hashing import uniform


def setup(size):
    n = 47 if size == "small" else 720
    x, y = 200 * uniform(n, 2, 13).T
    km = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
    road = (km < 340 / np.sqrt(n)) | (np.abs(np.arange(n)[:, None] - np.arange(n)) == 1)
    seconds = np.where(road, np.round(3600 * km / (40 + 50 * uniform(n, n, 14))) + 30, np.inf)
    np.fill_diagonal(seconds, 0)
    homes = 100 + 900 * uniform(n, 1, 15).ravel()
    jobs = 0.1 + uniform(n, 1, 16).ravel() ** 2
    return {"seconds": seconds, "km": km, "homes": homes, "jobs": jobs * homes.sum() / jobs.sum(), "patience": 3000}


def run(inp, xp):
    T, km, homes, jobs = (xp.asarray(inp[k]) for k in ("seconds", "km", "homes", "jobs"))
    n = len(T)
    here, goal = xp.indices((n, n))

    hop = goal
    for k in range(n):
        via = T[:, k, None] + T[k]
        hop = xp.where(via < T, hop[:, k, None], hop)
        T = xp.minimum(T, via)

    deterrence = xp.exp(-T / inp["patience"])
    b = xp.ones(n)
    for _ in range(500):
        a = homes / (deterrence @ b)
        attracted = a @ deterrence
        if xp.abs(b * attracted / jobs - 1).max() < 1e-6:
            break
        b = jobs / attracted
    trips = a[:, None] * b * deterrence

    driven, legs = xp.zeros((n, n)), xp.zeros((n, n))
    while (moving := here != goal).any():
        to = hop[here, goal]  # a traveller who has arrived stays put and adds no distance
        driven += km[here, to]
        legs += moving
        here = to

    apart = legs > 0
    farthest = T.max(axis=1)
    extent = xp.stack([farthest.min() / 60, farthest.argmin() + 1.0, farthest.max() / 60])
    routes = xp.stack(
        [(trips * driven).sum() / trips.sum(), (driven[apart] / km[apart]).mean(), legs.mean(), legs.max()]
    )
    return xp.concatenate([(trips * T).sum(axis=1) / homes / 60, extent, routes])
