"""Split-step Fourier depth migration of a zero-offset seismic section."""

import math

import numpy as np


def setup(size):
    nt, nx, nz = (125, 63, 7) if size == "small" else (1024, 3072, 56)
    dt, dx, dz = 0.004, 12.5, 15.0
    T, X, Z = dt * np.arange(nt)[:, None], dx * np.arange(nx), dz * np.arange(1, nz + 1)[:, None]
    section = np.zeros((nt, nx))
    for k in range(1, 5):
        arrival = 0.8 * k / 4 * nz * dz / 1000 + 0.02 * np.sin(X / (150 * k) + k)
        a = (np.pi * 25 * (T - arrival)) ** 2
        section += (-0.8) ** k * (1 - 2 * a) * np.exp(-np.minimum(a, 50))
    velocity = 1830 + 0.7 * Z + 140 * np.sin(X / 410 + Z / 260)
    return {"section": section, "velocity": velocity, "dt": dt, "dx": dx, "dz": dz, "fmax": 81}


def run(inp, xp):
    section = xp.asarray(inp["section"])
    slowness = 2 / xp.asarray(inp["velocity"])
    nt, nx = section.shape
    dt, dz = inp["dt"], inp["dz"]

    nw = math.floor(inp["fmax"] * nt * dt)
    w = 2 * math.pi * xp.arange(1, nw + 1)[:, None] / (nt * dt)
    kx2 = ((2 * math.pi * xp.fft.fftfreq(nx, inp["dx"])) ** 2).astype(complex)
    s0 = slowness.mean(axis=1)
    anomaly = 1j * dz * (slowness - s0[:, None])

    P = xp.ascontiguousarray(xp.fft.rfft(section, axis=0)[1 : nw + 1])
    depth = xp.empty_like(slowness)
    for iz in range(len(depth)):
        kz = xp.sqrt((s0[iz] * w) ** 2 - kx2)
        P = xp.fft.ifft(xp.fft.fft(P) * xp.exp(1j * dz * kz))
        P *= xp.exp(w * anomaly[iz])
        depth[iz] = P.real.sum(axis=0)
    depth *= 2 / nt

    return xp.concatenate([xp.sqrt((depth**2).mean(axis=1)), xp.abs(depth).max(axis=0), depth[:, round(nx / 3) - 1]])
