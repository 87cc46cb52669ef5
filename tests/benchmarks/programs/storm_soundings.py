"""Thunderstorm indices of forecast soundings, by lifting a surface parcel through every column."""

import itertools
import math

import numpy as np
from hashing import uniform


def setup(size):
    columns, levels = (307, 17) if size == "small" else (120000, 40)
    p = np.linspace(1000, 120, levels)
    u = uniform(columns, 3, 751)
    sigma = p[:, None] / 1000
    aloft = (290 + 16 * u[:, 0]) * np.exp((0.17 + 0.04 * u[:, 1]) * np.log(sigma))
    T = np.maximum(aloft, 212) + uniform(columns, levels, 752).T - 0.5
    return {"p": p, "T": np.ascontiguousarray(T), "humidity": (0.45 + 0.5 * u[:, 2]) * sigma**0.8}


def saturation(T, p, xp):
    e = 6.112 * xp.exp(17.67 * (T - 273.15) / (T - 29.65))
    return 0.622 * e / (p - e)


def run(inp, xp):
    Rd, cp, Lv = 287.04, 1005.7, 2.501e6
    T, p = xp.asarray(inp["T"]), inp["p"]
    levels, columns = T.shape
    vapour = xp.asarray(inp["humidity"]) * saturation(T, xp.asarray(p)[:, None], xp)
    virtual = T * (1 + 0.61 * vapour)

    parcel = T[0] + 1
    r = vapour[0].copy()
    buoyancy = xp.zeros_like(T)
    for k in range(1, levels):
        parcel *= (p[k] / p[k - 1]) ** (Rd / cp)
        for _ in range(2):
            rs = saturation(parcel, p[k], xp)
            rain = xp.maximum(r - rs, 0) / (1 + 0.622 * Lv**2 / (cp * Rd) * rs / (parcel * parcel))
            parcel += Lv / cp * rain
            r -= rain
        buoyancy[k] = parcel * (1 + 0.61 * r) - virtual[k]

    thickness = xp.asarray(np.append(0, Rd * np.log(p[:-1] / p[1:])))
    cape = thickness @ xp.maximum(buoyancy, 0)
    below = (buoyancy > 0.5).cumsum(axis=0) == 0
    inhibition = -thickness @ (xp.minimum(buoyancy, 0) * below)
    height = (virtual * thickness[:, None]).cumsum(axis=0) / 9.81
    top = (height * (buoyancy > 0)).max(axis=0)
    water = xp.asarray(-np.diff(p) * 50 / 9.81) @ (vapour[:-1] + vapour[1:])

    rows = []
    for low, high in itertools.pairwise([100, 500, 1500, 3000, math.inf]):
        k = xp.flatnonzero((cape >= low) & (cape < high) & (inhibition < 150))
        share = xp.asarray(100 * len(k) / columns)
        row = [share, cape[k].mean() / 100, inhibition[k].mean(), xp.median(top[k]) / 1000, water[k].mean()]
        rows.append(xp.stack(row))
    return xp.stack(rows)
