"""The deflection of a loaded membrane by multigrid V-cycles, with red-black Gauss-Seidel smoothing."""

import math

import numpy as np


def setup(size):
    nx, ny, max_cycles = (49, 33, 4) if size == "small" else (1537, 1025, 30)
    h = 1 / (ny - 1)
    X, Y = np.arange(nx)[:, None] * h, np.arange(ny) * h
    f = 200 * np.exp(-80 * ((X - 0.4) ** 2 + (Y - 0.3) ** 2)) - 60 * ((abs(X - 1.05) < 0.21) & (abs(Y - 0.6) < 0.11))
    return {"f": f, "h": h, "stride": (ny - 1) // 16, "max_cycles": max_cycles}


def run(inp, xp):
    def relax(u, f, h):
        for a, b in ((1, 1), (2, 2), (1, 2), (2, 1)):  # two red lattices, then two black ones
            i, j = slice(a, -1, 2), slice(b, -1, 2)
            t = u[a - 1 : -2 : 2, j] + u[a + 1 :: 2, j]
            t += u[i, b - 1 : -2 : 2]
            t += u[i, b + 1 :: 2]
            t += h**2 * f[i, j]
            xp.multiply(t, 0.25, out=u[i, j])

    def defect(u, f, h):
        """At the inner points only."""
        return f[1:-1, 1:-1] + (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]) / h**2

    def coarsen(r):
        """Full weighting."""
        t = r[:-2:2] + 2 * r[1:-1:2] + r[2::2]
        c = xp.zeros((r.shape[0] // 2 + 2, r.shape[1] // 2 + 2))
        c[1:-1, 1:-1] = (t[:, :-2:2] + 2 * t[:, 1:-1:2] + t[:, 2::2]) / 16
        return c

    def vcycle(u, f, h):
        if min(u.shape) <= 5:
            for _ in range(10):
                relax(u, f, h)
            return u
        relax(u, f, h)
        r = coarsen(defect(u, f, h))
        c = vcycle(xp.zeros_like(r), r, 2 * h)
        e = xp.empty_like(u)
        e[::2, ::2] = c
        e[1::2, ::2] = (c[:-1] + c[1:]) / 2
        e[:, 1::2] = (e[:, :-2:2] + e[:, 2::2]) / 2
        u += e
        relax(u, f, h)
        return u

    f, h, stride = xp.array(inp["f"]), inp["h"], inp["stride"]
    u = xp.zeros_like(f)
    half, out = math.ceil(len(f) / 2), []
    # The load is raised at one end in three stages, each starting from the last solution.
    for _ in range(3):
        f[:half] *= 1.5
        goal = 1e-7 * xp.linalg.norm(f)
        for _ in range(inp["max_cycles"]):
            vcycle(u, f, h)
            if xp.linalg.norm(defect(u, f, h)) < goal:
                break
        out += [u.max(), u.min(), xp.vdot(u, f) * h**2 / 100]
    return xp.concatenate([xp.stack(out), u[::stride, ::stride].T.ravel()])
