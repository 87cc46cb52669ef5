"""Escape times of the Mandelbrot set."""

import numpy as np


def setup(size):
    nx, ny, iterations = (75, 53, 9) if size == "small" else (2304, 1792, 50)
    x = np.linspace(-2.1037, 0.7129, nx)
    y = np.linspace(-1.1873, 1.2391, ny)
    return {"c": x + 1j * y[:, None], "iterations": iterations}


def run(inp, xp):
    c = xp.asarray(inp["c"])
    z = xp.zeros_like(c)
    count = xp.zeros(c.shape)

    for _ in range(inp["iterations"]):
        inside = xp.abs(z) <= 2
        z = xp.where(inside, z * z + c, z)  # unlike z[inside], needs no synchronisation
        count += inside
    count[xp.abs(z) <= 2] = 0

    return xp.concatenate([count.sum(axis=0), count.sum(axis=1)])
