"""The far-field pattern of a planar antenna array over the hemisphere, element by element."""

import math

import numpy as np


def setup(size):
    grid, side = ((31, 45), 2) if size == "small" else ((901, 1441), 10)
    y, x = (axis.ravel() for axis in 0.5 * np.mgrid[1 : side + 1, 1 : side + 1])
    weight = (1 + np.sin(np.pi * x / side) * np.sin(np.pi * y / side)) * np.exp(-2j * np.pi * 0.3 * x)
    return {"grid": grid, "x": x, "y": y, "weight": weight}


def run(inp, xp):
    rows, columns = inp["grid"]
    theta, phi = xp.linspace(0, math.pi / 2, rows)[:, None], xp.linspace(0, 2 * math.pi, columns)
    u, v = xp.sin(theta) * xp.cos(phi), xp.sin(theta) * xp.sin(phi)
    field = xp.zeros((rows, columns), complex)
    for x, y, weight in zip(inp["x"], inp["y"], inp["weight"], strict=True):
        field += weight * xp.exp(2j * math.pi * (x * u + y * v))
    power = abs(field * xp.cos(theta)) ** 2
    peak = power.max()
    dB = xp.maximum(10 * xp.log10(power / peak), -60)
    directivity = 4 * peak / ((power * xp.sin(theta)).sum() * math.pi / ((rows - 1) * (columns - 1)))
    return xp.concatenate([dB.max(axis=1), dB.mean(axis=0), directivity.reshape(1)])
