"""Diffusion tensors of a brain scan by weighted fits, one voxel a row, with anisotropy and fibre direction by region."""

import numpy as np
from hashing import uniform


def setup(size):
    n, m, regions = (1103, 13, 3) if size == "small" else (400000, 30, 12)
    z, phi = (np.arange(m) + 0.5) / m, 2.399963 * np.arange(1, m + 1)
    g = np.column_stack([np.sqrt(1 - z * z) * np.cos(phi), np.sqrt(1 - z * z) * np.sin(phi), z])
    atlas = ((regions + 1) * uniform(n, 1, 851)).astype(int).ravel()
    u = uniform(n, 4, 852).T
    tilt = 0.1 * atlas + 0.6 * u[0]
    fibre = np.column_stack([np.sin(tilt) * np.cos(6 * u[1]), np.sin(tilt) * np.sin(6 * u[1]), np.cos(tilt)])
    adc = 0.4 + (0.3 + u[2])[:, None] * (fibre @ g.T) ** 2
    S0 = 800 + 400 * u[3]
    S = S0[:, None] * np.exp(-adc) + 40 * (uniform(n, m, 853) - 0.5)
    return {"g": g, "atlas": atlas, "regions": regions, "S0": S0, "S": S}


def run(inp, xp):
    atlas, S, S0 = (xp.asarray(inp[k]) for k in ("atlas", "S", "S0"))
    brain = xp.flatnonzero(atlas)
    atlas = atlas[brain]
    x, y, z = inp["g"].T
    design = np.column_stack([x * x, y * y, z * z, 2 * x * y, 2 * x * z, 2 * y * z])
    B = xp.asarray(design)
    Y = -xp.log(S[brain] / S0[brain][:, None])

    W = xp.exp(-2 * (Y @ xp.asarray(np.linalg.pinv(design).T)) @ B.T)
    M = (W @ (B[:, :, None] * B[:, None, :]).reshape(-1, 36)).reshape(-1, 6, 6)
    xx, yy, zz, d, e, f = xp.linalg.solve(M, ((W * Y) @ B)[:, :, None])[:, :, 0].T

    md = (xx + yy + zz) / 3
    a, b, c = xx - md, yy - md, zz - md
    p = xp.sqrt((a * a + b * b + c * c + 2 * (d * d + e * e + f * f)) / 6)
    r = (a * b * c + 2 * d * e * f - a * f * f - b * e * e - c * d * d) / (2 * p**3)
    top = 2 * p * xp.cos(xp.arccos(xp.clip(r, -1, 1)) / 3)
    vx, vy, vz = xp.cross(xp.column_stack([a - top, d, e]), xp.column_stack([d, b - top, f])).T
    tilt = xp.degrees(xp.arccos(xp.minimum(xp.abs(vz) / xp.sqrt(vx * vx + vy * vy + vz * vz), 1)))
    fa = 3 * p / xp.sqrt(6 * p * p + 3 * md * md)

    rows = []
    for k in range(1, inp["regions"] + 1):
        roi = xp.flatnonzero(atlas == k)
        w, mean = fa[roi], md[roi]
        row = [w.mean(), w.std(ddof=1), xp.median(mean), (mean + top[roi]).mean(), tilt[roi] @ w / w.sum() / 90]
        rows.append(xp.stack(row))
    return xp.stack(rows)
