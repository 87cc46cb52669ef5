"""Landau damping of an electron plasma wave by particle-in-cell in a periodic line."""

import numpy as np


def setup(size):
    n, cells, steps = (2003, 31, 5) if size == "small" else (1500000, 256, 24)
    L, k = 4 * np.pi, np.arange(1, n + 1)
    x = L * (k * 0.6180339887 % 1)
    return {
        "x": (x + 0.2 * np.sin(0.5 * x)) % L,
        "v": np.sqrt(-2 * np.log((k - 0.5) / n)) * np.cos(2 * np.pi * (k * 0.4142135624 % 1)),
        "L": L,
        "cells": cells,
        "steps": steps,
        "dt": 0.2,
        "edges": np.linspace(-4, 4, 17),
    }


def run(inp, xp):
    x, v = xp.asarray(inp["x"]), xp.array(inp["v"])
    n, m, L, dt = len(x), inp["cells"], inp["L"], inp["dt"]
    dx = L / m

    history = []
    for _ in range(inp["steps"]):
        x = (x + dt * v) % L
        position = x / dx
        slot = position.astype(int)
        w = position - slot
        left = slot % m
        right = (left + 1) % m

        rho = 1 - (xp.bincount(left, weights=1 - w, minlength=m) + xp.bincount(right, weights=w, minlength=m)) * m / n
        E = dx * (xp.cumsum(rho) - rho / 2)
        E -= E.mean()

        v -= dt * ((1 - w) * E[left] + w * E[right])
        modes = xp.abs(xp.fft.rfft(E)) / m
        history.append(xp.stack([dx * (E @ E) / 2, L * (v @ v) / (2 * n), modes[1], modes[2]]))

    counts, _ = xp.histogram(v, xp.asarray(inp["edges"]))
    kurtosis = ((v - v.mean()) ** 4).mean() / v.var(ddof=1) ** 2
    return xp.concatenate([xp.stack(history, axis=1).ravel(), counts / n, kurtosis.reshape(1)])
