"""Heat of hydration in a mass concrete pour with cooling pipes: finite volumes in 3-D, each face with its own loss."""

import math

import numpy as np


def setup(size):
    nx, ny, nz, steps = (19, 14, 11, 12) if size == "small" else (192, 144, 72, 72)
    i, j, k = np.mgrid[1 : nx + 1, 1 : ny + 1, 1 : nz + 1]
    return {
        "T0": 18 + 4 * k / nz + np.sin(0.2 * i) * np.cos(0.15 * j),
        "cement": 340 + 30 * np.sin(0.07 * i + 0.11 * j + 0.5 * k),
        "pipes": np.flatnonzero((j % 8 == 4) & (k % 8 == 5)),
        "mix": {"k": 2.4, "rhoc": 2.4e6, "heat": 4e5, "tau": 14, "beta": 0.9, "EoverR": 4500},
        "site": {"form": 4, "top": 14, "ground": 12, "water": 10},
        "dx": 0.15,
        "dt": 2400,
        "steps": steps,
    }


def run(inp, xp):
    T, cement, pipes = xp.array(inp["T0"]), xp.asarray(inp["cement"]), xp.asarray(inp["pipes"])
    mix, site, hours = inp["mix"], inp["site"], inp["dt"] / 3600
    side, top = (site[face] * inp["dx"] / mix["k"] for face in ("form", "top"))
    fourier = mix["k"] * inp["dt"] / (mix["rhoc"] * inp["dx"] ** 2)
    rise = mix["heat"] / mix["rhoc"] * cement
    age, alpha, hottest = xp.full_like(T, 0.5), xp.zeros_like(T), T.copy()

    record = []
    for step in range(1, inp["steps"] + 1):
        air = 15 + 6 * math.sin(2 * math.pi * step * hours / 24)
        age += hours * xp.exp(mix["EoverR"] * (1 / 293.15 - 1 / (T + 273.15)))
        before, alpha = alpha, xp.exp(-((mix["tau"] / age) ** mix["beta"]))
        T += rise * (alpha - before)

        qx = xp.concatenate([side * (T[:1] - air), xp.diff(T, axis=0), side * (air - T[-1:])], axis=0)
        qy = xp.concatenate([xp.zeros_like(T[:, :1]), xp.diff(T, axis=1), side * (air - T[:, -1:])], axis=1)
        qz = xp.concatenate([T[..., :1] - site["ground"], xp.diff(T, axis=2), top * (air - T[..., -1:])], axis=2)
        T += fourier * (xp.diff(qx, axis=0) + xp.diff(qy, axis=1) + xp.diff(qz, axis=2))

        cells = T.reshape(-1)
        cells[pipes] = 0.7 * cells[pipes] + 0.3 * site["water"]
        xp.maximum(hottest, T, out=hottest)
        if step % 6 == 0:
            record.append(xp.stack([T.max(), T.mean(), (T.max(axis=2) - T[..., -1]).max()]))

    strength = 55 * alpha**1.5
    last = xp.stack([strength.min(), 100 * (hottest > 55).mean()])
    return xp.concatenate([xp.stack(record).T.ravel(), strength.mean(axis=(0, 1)), last])
