"""A hump of water in a periodic basin: Lax-Friedrichs, with the time step set by the CFL condition."""

import numpy as np


def setup(size):
    nx, ny, steps = (49, 37, 4) if size == "small" else (1600, 1200, 50)
    i, j = np.ogrid[1 : nx + 1, 1 : ny + 1]
    return {"depth": 1 + 0.5 * np.exp(-60 * ((i / nx - 0.4) ** 2 + (j / ny - 0.55) ** 2)), "steps": steps}


def run(inp, xp):
    def advance(q, F, G, r):
        mean = (xp.roll(q, 1, 0) + xp.roll(q, -1, 0) + xp.roll(q, 1, 1) + xp.roll(q, -1, 1)) / 4
        return mean - r * (xp.roll(F, -1, 0) - xp.roll(F, 1, 0) + xp.roll(G, -1, 1) - xp.roll(G, 1, 1))

    g = 9.81
    h = xp.asarray(inp["depth"])
    hu, hv = xp.zeros_like(h), xp.zeros_like(h)
    dx, t = 1 / h.shape[0], 0.0
    for _ in range(inp["steps"]):
        u, v = hu / h, hv / h
        dt = 0.4 * dx / (xp.sqrt(u**2 + v**2) + xp.sqrt(g * h)).max()
        r = dt / (2 * dx)
        pressure = 0.5 * g * h**2
        h, hu, hv = (
            advance(h, hu, hv, r),
            advance(hu, hu * u + pressure, hu * v, r),
            advance(hv, hv * u, hv * v + pressure, r),
        )
        t = t + dt
    return xp.concatenate([h.max(axis=1), abs(hu).mean(axis=0), xp.stack([t, h.mean()])])
