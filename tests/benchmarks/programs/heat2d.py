"""Explicit heat conduction in a plate: one driven edge, one insulated edge, a heat source."""

import math

import numpy as np


def setup(size):
    nx, ny, steps = (67, 45, 5) if size == "small" else (2048, 2048, 30)
    I, J = np.ogrid[1 : nx + 1, 1 : ny + 1]
    return {
        "u0": 20 + 5 * np.sin(0.31 * I) * np.cos(0.17 * J) + (7 * I + 13 * J) % 11 / 11,
        "source": 0.5 * np.exp(-40 * ((I / nx - 0.4) ** 2 + (J / ny - 0.6) ** 2)),
        "fourier": 0.2,
        "stride": math.ceil(nx / 32),
        "steps": steps,
    }


def run(inp, xp):
    u = xp.array(inp["u0"])
    q = xp.asarray(inp["source"])[1:-1, 1:-1]
    a, stride = inp["fourier"], inp["stride"]

    inner = u[1:-1, 1:-1]
    for t in range(1, inp["steps"] + 1):
        gain = a * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) + q
        inner *= 1 - 4 * a
        inner += gain
        u[0, :] = 20 + 10 * math.sin(0.1 * t)
        u[:, -1] = u[:, -2]

    return xp.concatenate([u.mean(axis=1), u.mean(axis=0), u[1::stride, 1::stride].T.ravel()])
