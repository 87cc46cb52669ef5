"""Discharge of a production batch of lithium cells: implicit diffusion in one particle a cell, heating and cut-off."""

import numpy as np
from hashing import uniform


def setup(size):
    n, shells, steps = (211, 7, 9) if size == "small" else (150000, 16, 30)
    u = uniform(n, 4, 24).T
    return {
        "diffusivity": 1e-4 * (0.6 + u[0]),
        "resistance": 0.02 + 0.02 * u[1],
        "capacity": 3600 * (2.7 + 0.6 * u[2]),
        "charge": 0.85 + 0.1 * u[3],
        "shells": shells,
        "dt": 2700 / steps,
        "current": (3 * (1 + 0.3 * np.sin(np.arange(1, steps + 1)))).tolist(),
        "table_soc": [-1, 0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1],
        "table_volts": [2, 2.8, 3.25, 3.42, 3.56, 3.68, 3.83, 4, 4.2],
        "cutoff": 3.1,
    }


def thomas(a, b, c, x):
    """One tridiagonal system a column; overwrites b, and x with the solution."""
    for j in range(1, len(x)):
        w = a[j] / b[j - 1]
        b[j] -= w * c[j - 1]
        x[j] -= w * x[j - 1]
    x[-1] /= b[-1]
    for j in reversed(range(len(x) - 1)):
        x[j] = (x[j] - c[j] * x[j + 1]) / b[j]


def run(inp, xp):
    D0, R, Q, charge = (xp.asarray(inp[k]) for k in ("diffusivity", "resistance", "capacity", "charge"))
    table_soc, table_volts = xp.asarray(inp["table_soc"]), xp.asarray(inp["table_volts"])
    n, m, dt = len(R), inp["shells"], inp["dt"]
    faces = np.arange(m + 1) / m
    volume = np.diff(faces**3)
    conductance = 3 * m * np.append(faces[:-1] ** 2, 0)
    inward = xp.asarray(dt * conductance[:-1] / volume)[:, None]
    outward = xp.asarray(dt * conductance[1:] / volume)[:, None]

    soc = xp.tile(charge, (m, 1))
    T, energy, running, history = xp.full(n, 298.0), xp.zeros(n), xp.ones(n, dtype=bool), []
    for demand in inp["current"]:
        current = demand * running
        D = D0 * xp.exp(3000 * (1 / 298 - 1 / T))
        a, c = -D * inward, -D * outward
        soc[-1] -= dt / volume[-1] * current / Q
        thomas(a, 1 - a - c, c, soc)

        skin = 1.5 * soc[-1] - 0.5 * soc[-2]
        filled = xp.clip(skin, 0.01, 0.99)
        drop = current * R + 1.723e-4 * T * xp.arcsinh(current / (8 * xp.sqrt(filled * (1 - filled))))
        volts = xp.interp(skin, table_soc, table_volts) - drop
        T = (T + dt * (current * drop + 0.05 * 298) / 45) / (1 + dt * 0.05 / 45)
        energy += current * volts * (dt / 3600)
        running &= volts >= inp["cutoff"]
        history.append(xp.stack([volts.mean(), volts.min(), T.max() - 298, running.mean()]))

    left = xp.asarray(volume) @ soc
    sensitivity = xp.linalg.lstsq(xp.column_stack([xp.ones(n), D0 * 1e4, R * 100, Q / 3600]), energy, rcond=None)[0]
    summary = xp.stack([energy.mean(), energy.std(ddof=1), xp.median(energy), left.mean()])
    return xp.stack([*history, sensitivity, summary])
