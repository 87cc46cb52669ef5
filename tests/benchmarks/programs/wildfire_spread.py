"""Spread of spot fires over hilly ground in a veering wind, by an upwind level-set method."""

import math

import numpy as np


def setup(size):
    nx, ny, steps = (69, 47, 6) if size == "small" else (1500, 1200, 24)
    dx = 10.0
    X, Y = np.meshgrid(dx * np.arange(1, nx + 1), dx * np.arange(1, ny + 1))
    return {
        "height": 60 * np.sin(X / 310) * np.cos(Y / 270) + 15 * np.sin((X + 2 * Y) / 190),
        "fuel": ((X + 5) // 170 + 3 * ((Y + 5) // 130)).astype(np.int64) % 4,
        "moisture": 0.1 + 0.06 * np.sin(X / 420 - Y / 350),
        "front": np.sqrt((X % 470 - 212.3) ** 2 + (Y % 390 - 181.7) ** 2) - 43.1,
        "spread": np.array([9.0, 5, 2, 0]),
        "heat": np.array([4.0, 18, 35, 0]),
        "dx": dx,
        "dt": 0.25,
        "steps": steps,
    }


def run(inp, xp):
    phi, fuel = xp.asarray(inp["front"]), xp.asarray(inp["fuel"])
    dx, dt = inp["dx"], inp["dt"]
    gx, gy = xp.zeros((phi.shape[0], phi.shape[1] + 1)), xp.zeros((phi.shape[0] + 1, phi.shape[1]))

    def differences(A):
        gx[:, 1:-1] = xp.diff(A, axis=1) / dx
        gy[1:-1] = xp.diff(A, axis=0) / dx
        return gx[:, :-1], gx[:, 1:], gy[:-1], gy[1:]

    r = xp.asarray(inp["moisture"]) / 0.3
    rate = xp.asarray(inp["spread"])[fuel] * (1 + r * (-2.59 + r * (5.11 - 3.52 * r)))
    heat = xp.asarray(inp["heat"])[fuel]
    w, e, s, n = differences(xp.asarray(inp["height"]))
    upx, upy = w + e, s + n

    arrival = xp.zeros_like(phi)
    area = []
    for t in range(1, inp["steps"] + 1):
        heading = 0.4 + 0.05 * t
        u, v = 0.8 * math.cos(heading) + upx, 0.8 * math.sin(heading) + upy
        w, e, s, n = differences(phi)
        normal = xp.hypot(xp.maximum(xp.maximum(w, -e), 0), xp.maximum(xp.maximum(s, -n), 0))
        drift = u * xp.where(u > 0, w, e) + v * xp.where(v > 0, s, n)
        following = phi - dt * rate * (normal + drift)
        inside = following <= 0
        lit = xp.nonzero((phi > 0) & inside)
        gap = phi[lit]
        arrival[lit] = dt * (t - 1 + gap / (gap - following[lit]))
        phi = following
        area.append(100 * inside.mean())

    burnt = arrival > 0
    power = heat * xp.exp((arrival - inp["steps"] * dt) / 3) * burnt
    return xp.concatenate([xp.stack(area), power.mean(axis=1), arrival.max(axis=0), arrival[burnt].mean().reshape(1)])
