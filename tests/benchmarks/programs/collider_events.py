"""Dimuon mass spectrum and forward-backward asymmetry of collider events under shifts of the momentum scale."""

import numpy as np
from hashing import uniform


def setup(size):
    n, shifts = (3001, 3) if size == "small" else (1500000, 36)
    u = uniform(n, 7, 81).T
    mass = 91.19 + 1.25 * np.tan(3.08 * (u[0] - 0.5))
    rapidity, gap = 4 * (u[1] - 0.5), 3.4 * (u[2] - 0.47)
    pt, phi = mass / (2 * np.cosh(gap)), 2 * np.pi * u[3]
    return {
        "pt": np.stack([pt * (0.97 + 0.06 * u[4]), pt * (0.97 + 0.06 * u[5])]),
        "eta": np.stack([rapidity + gap, rapidity - gap]),
        "phi": np.stack([phi, phi + np.pi + 0.4 * (u[6] - 0.5)]),
        "weight": 1 + 0.2 * np.sin(np.arange(1, n + 1)),
        "shifts": np.linspace(-0.01, 0.01, shifts),
        "edges": np.arange(70.0, 111, 2),
    }


def run(inp, xp):
    raw, eta, phi, weight, edges = (xp.asarray(inp[k]) for k in ("pt", "eta", "phi", "weight", "edges"))
    n, muon = len(weight), 0.10566

    forward = xp.abs(eta)
    good = (forward < 2.4) & ~((forward > 1.37) & (forward < 1.52))
    accepted = good[0] & good[1]
    rows = []
    for shift in inp["shifts"].tolist():
        pt = raw * (1 + shift * (1 + 0.3 * eta * eta))
        keep = xp.flatnonzero(accepted & (xp.maximum(pt[0], pt[1]) > 27) & (xp.minimum(pt[0], pt[1]) > 20))
        pt, azimuth = pt[:, keep], phi[:, keep]

        px, py, pz = pt * xp.cos(azimuth), pt * xp.sin(azimuth), pt * xp.sinh(eta[:, keep])
        E = xp.sqrt(pt * pt + pz * pz + muon**2)
        qt2, qz = (px[0] + px[1]) ** 2 + (py[0] + py[1]) ** 2, pz[0] + pz[1]
        mass = xp.sqrt((E[0] + E[1]) ** 2 - qt2 - qz * qz)
        cosine = 2 * xp.sign(qz) * (pz[0] * E[1] - pz[1] * E[0]) / (mass * xp.sqrt(mass * mass + qt2))

        counts = xp.histogram(mass, edges)[0]
        w = weight[keep] * (xp.abs(mass - 91) < 10)
        total = w.sum()
        centre = w @ mass / total
        width = xp.sqrt(w @ (mass - centre) ** 2 / total)
        summary = xp.stack([centre - 91, width, w @ xp.sign(cosine) / total, (cosine * cosine).mean(), total / n])
        rows.append(xp.concatenate([summary, 10 * counts / n]))
    return xp.stack(rows)
