"""D2Q9 lattice Boltzmann (BGK) flow past a cylinder in a periodic channel."""

import numpy as np

W = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4
CX = [0, 1, 0, -1, 0, 1, -1, -1, 1]
CY = [0, 0, 1, 0, -1, 1, 1, -1, -1]
OPPOSITE = [0, 3, 4, 1, 2, 7, 8, 5, 6]


def setup(size):
    nx, ny, steps = (45, 27, 4) if size == "small" else (900, 500, 20)
    X, Y = np.ogrid[1 : nx + 1, 1 : ny + 1]
    solid = ((X - nx / 4) ** 2 + (Y - 0.52 * ny) ** 2 < (ny / 8.1) ** 2) | (Y == 1) | (Y == ny)
    return {
        "solid": solid,
        "ux": 0.08 * np.sin(np.pi * (Y - 1) / (ny - 1)) * ~solid,
        "uy": 0.01 * np.sin(6 * np.pi * X / nx) * ~solid,
        "omega": 1.4,
        "steps": steps,
    }


def run(inp, xp):
    w, cx, cy = (xp.asarray(v, dtype=float)[:, None, None] for v in (W, CX, CY))
    opposite = xp.asarray(OPPOSITE)
    solid, ux, uy = (xp.asarray(inp[k]) for k in ("solid", "ux", "uy"))
    omega = inp["omega"]

    def equilibrium(rho, ux, uy):
        cu = 3 * cx * ux + 3 * cy * uy
        return w * rho * (cu * (1 + 0.5 * cu) + (1 - 1.5 * (ux * ux + uy * uy)))

    f = equilibrium(1.0, ux, uy)
    for _ in range(inp["steps"]):
        rho = f.sum(axis=0)
        ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho
        uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho
        g = xp.where(solid, f[opposite], (1 - omega) * f + equilibrium(omega * rho, ux, uy))
        for q in range(9):
            f[q] = xp.roll(g[q], (CX[q], CY[q]), axis=(0, 1))

    speed = xp.hypot(ux, uy)
    speed[solid] = 0
    return xp.concatenate([speed.mean(axis=0), speed.mean(axis=1), f.sum(axis=0).mean(axis=1) - 1])
