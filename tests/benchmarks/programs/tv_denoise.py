"""Total-variation denoising of an image by Chambolle's projection."""

import numpy as np


def setup(size):
    m, n, iterations = (43, 59, 5) if size == "small" else (1536, 2048, 60)
    i, j = np.ogrid[1 : m + 1, 1 : n + 1]
    board = (np.floor(8 * i / m) + np.floor(8 * j / n)) % 2 == 0
    return {"image": board + 0.3 * ((i * i * 31 + j * j * 17 + i * j) % 101 / 101 - 0.5), "iterations": iterations}


def run(inp, xp):
    def grad(u):
        gx, gy = xp.zeros_like(u), xp.zeros_like(u)
        xp.subtract(u[1:], u[:-1], out=gx[:-1])
        xp.subtract(u[:, 1:], u[:, :-1], out=gy[:, :-1])
        return gx, gy

    def divergence(px, py):
        d = px + py
        d[1:] -= px[:-1]
        d[:, 1:] -= py[:, :-1]
        return d

    f = xp.asarray(inp["image"])
    weight, tau = 0.15, 0.24
    px, py = xp.zeros_like(f), xp.zeros_like(f)
    for _ in range(inp["iterations"]):
        gx, gy = grad(divergence(px, py) - f / weight)
        denominator = 1 + tau * xp.sqrt(gx**2 + gy**2)
        px = (px + tau * gx) / denominator
        py = (py + tau * gy) / denominator
    u = xp.clip(f - weight * divergence(px, py), 0, 1)
    gx, gy = grad(u)
    return xp.concatenate([u.mean(axis=1), u[6], xp.sqrt(gx**2 + gy**2).mean().reshape(1)])
