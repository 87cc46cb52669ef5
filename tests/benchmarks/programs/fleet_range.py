"""Energy use of electric vans over logged trips, one trip a row, from splines and maps of the road and drive train."""

import numpy as np
from hashing import uniform
from scipy.interpolate import CubicSpline


def setup(size):
    nt, trips = (181, 37) if size == "small" else (1800, 2000)
    t, u = np.arange(nt), uniform(4, trips, 861)[:, :, None]
    speed = 6 + 10 * u[0] + 9 * np.sin(t * (0.02 + 0.04 * u[1])) + 2 * np.sin(0.21 * t + 6 * u[2])
    rpm, torque = np.linspace(0, 12000, 13), np.linspace(0, 300, 16)
    return {
        "speed": np.maximum(speed, 0),
        "soc0": 0.6 + 0.35 * u[3],
        "post": np.linspace(0, 60000, 121),
        "height": 100 + 25 * uniform(1, 121, 862).ravel(),
        "rpm": rpm,
        "limit": np.minimum(170, 7e5 / np.maximum(rpm, 1)),
        "torque": torque,
        "eta": 0.95 - 0.2 * np.exp(-rpm[:, None] / 1500) - 0.15 * np.exp(-torque / 30) - 2e-8 * np.outer(rpm, torque),
        "masses": [2100, 2500, 2900, 3300],
    }


def run(inp, xp):
    if xp is np:
        from scipy.interpolate import PPoly
        from scipy.ndimage import map_coordinates
    else:
        from cupyx.scipy.interpolate import PPoly
        from cupyx.scipy.ndimage import map_coordinates
    v, soc0, speeds, limit, table = (xp.asarray(inp[k]) for k in ("speed", "soc0", "rpm", "limit", "eta"))
    g, CdA, Crr, gear, Rint, Ah = 9.81, 1.3, 0.011, 9 / 0.34, 0.09, 150

    acc = xp.diff(v, axis=1, append=v[:, -1:])
    dist = v.cumsum(axis=1)
    km = dist[:, -1] / 1000
    road = CubicSpline(inp["post"], inp["height"], bc_type="natural").derivative()
    theta = xp.arctan(PPoly(xp.asarray(road.c), xp.asarray(road.x))(dist))
    w = gear * v
    rpm = w * (30 / np.pi)
    Tmax = xp.interp(rpm, speeds, limit)

    rows = []
    for m in inp["masses"]:
        Tq = (m * (1.05 * acc + g * xp.sin(theta) + Crr * g * xp.cos(theta) * xp.sign(v)) + 0.6 * CdA * v * v) / gear
        short = Tq > Tmax
        Tq = xp.clip(Tq, -0.4 * Tmax, Tmax)
        eta = map_coordinates(table, xp.stack([rpm / inp["rpm"][1], xp.abs(Tq) / inp["torque"][1]]), order=1)
        P = Tq * w
        P = xp.where(P > 0, P / eta, P * eta) + 900

        soc = soc0
        for _ in range(2):
            U = 310 + soc * (190 + soc * (-260 + 160 * soc))
            current = (U - xp.sqrt(U * U - 4 * Rint * P)) / (2 * Rint)
            soc = soc0 - current.cumsum(axis=1) / (3600 * Ah)

        use = (U * current).sum(axis=1) / 3600 / km
        regen = -xp.minimum(P, 0).sum() / xp.maximum(P, 0).sum()
        row = [use.mean(), use.std(ddof=1), xp.median(use), current.max(), 100 * soc.min(), 100 * regen]
        rows.append(xp.stack([*row, 100 * short.mean()]))
    return xp.stack(rows)
