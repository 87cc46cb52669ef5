"""Incremental dynamic analysis of a yielding shear building under many earthquake records and intensities."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    storeys, records, levels, steps = (5, 13, 4, 60) if size == "small" else (12, 1000, 30, 200)
    return {
        "dt": 0.02,
        "noise": uniform(records, steps, 721) - 0.5,
        "pga": np.linspace(1, 12, levels),
        "stiffness": np.linspace(1100, 500, storeys),
        "yield": 0.012,
        "hardening": 0.05,
        "height": 3.2,
    }


def run(inp, xp):
    records, steps = inp["noise"].shape
    storeys, levels = len(inp["stiffness"]), len(inp["pga"])
    dt, hardening = inp["dt"], inp["hardening"]

    r = np.fft.rfftfreq(steps, dt) / 2.0
    soil = np.sqrt((1 + 1.44 * r**2) / ((1 - r**2) ** 2 + 1.44 * r**2)) * r**2 / (r**2 + 0.02)
    t = np.arange(1, steps + 1) / steps
    ground = xp.fft.irfft(xp.fft.rfft(xp.asarray(inp["noise"])) * xp.asarray(soil), steps)
    ground *= xp.asarray(t * np.exp(-4 * t))
    ground /= xp.abs(ground).max(axis=1, keepdims=True)
    ground = (ground.T[:, None, :] * xp.asarray(inp["pga"])[:, None]).reshape(steps, -1)

    B = np.eye(storeys) - np.eye(storeys, k=-1)
    S = B.T * inp["stiffness"]
    C = 0.15 * np.eye(storeys) + 0.002 * S @ B
    B, S, C = xp.asarray(B), xp.asarray(S), xp.asarray(C)
    u, v, drift, elastic, peak = (xp.zeros((storeys, levels * records)) for _ in range(5))
    for shaking in ground:
        force = S @ (hardening * drift + (1 - hardening) * elastic)
        v -= dt * (force + C @ v + shaking)
        u += dt * v
        previous, drift = drift, B @ u
        elastic = xp.clip(elastic + drift - previous, -inp["yield"], inp["yield"])
        peak = xp.maximum(peak, xp.abs(drift))

    demand = xp.sort(100 * peak.max(axis=0).reshape(levels, records) / inp["height"], axis=1)
    storey = peak.argmax(axis=0).reshape(levels, records) + 1
    fractiles = [demand[:, math.ceil(q * (records - 0.5)) - 1] for q in (0.16, 0.5, 0.84)]
    permanent = 100 * xp.abs(drift - elastic).max(axis=0).reshape(levels, records) / inp["height"]
    return xp.stack([*fractiles, (demand > 1).mean(axis=1), permanent.mean(axis=1), storey.mean(axis=1) / storeys])
