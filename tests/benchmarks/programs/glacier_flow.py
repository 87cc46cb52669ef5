"""Growth of mountain glaciers in the shallow-ice approximation, with an adaptive time step."""

import numpy as np


def setup(size):
    nx, ny, steps = (71, 53, 5) if size == "small" else (1600, 1400, 20)
    dx = 200.0
    X, Y = dx * np.arange(1, nx + 1)[:, None], dx * np.arange(1, ny + 1)
    bed = 2200 + 600 * np.sin(X / 2900) * np.cos(Y / 2300) + 120 * np.sin(X / 900 + Y / 1300)
    return {"bed": bed, "thickness": np.maximum(0.35 * (bed - 2150), 0), "dx": dx, "snowline": 2450, "steps": steps}


def corners(A):
    return (A[:-1, :-1] + A[1:, :-1] + A[:-1, 1:] + A[1:, 1:]) / 4


def run(inp, xp):
    bed, H = xp.asarray(inp["bed"]), xp.array(inp["thickness"])
    dx, glen = inp["dx"], 3
    softness = 2 * 1e-16 * (910 * 9.81) ** glen / (glen + 2)

    years, volume = 0.0, []
    for _ in range(inp["steps"]):
        S = bed + H
        Sx, Sy = xp.diff(S, axis=0) / dx, xp.diff(S, axis=1) / dx
        slope2 = ((Sx[:, :-1] + Sx[:, 1:]) ** 2 + (Sy[:-1] + Sy[1:]) ** 2) / 4
        D = softness * corners(H) ** (glen + 2) * slope2
        dt = xp.minimum(0.1 * dx**2 / D.max(), 1)

        qx = -0.5 * (D[:, :-1] + D[:, 1:]) * Sx[:, 1:-1]
        qy = -0.5 * (D[:-1] + D[1:]) * Sy[1:-1]
        balance = xp.minimum(0.007 * (S[1:-1, 1:-1] - inp["snowline"]), 2)
        H[1:-1, 1:-1] += dt * (balance - (xp.diff(qx, axis=0) + xp.diff(qy, axis=1)) / dx)
        xp.maximum(H, 0, out=H)
        years = years + dt
        volume.append(H.mean())

    ice = H > 10
    speed = D * xp.sqrt(slope2) / xp.maximum(corners(H), 1)
    totals = xp.stack([*volume, H[ice].mean(), 100 * ice.mean(), years])
    return xp.concatenate([H.mean(axis=1), speed.max(axis=0), totals])
