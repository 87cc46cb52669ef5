"""Inverse kinematics of a redundant arm on a turntable over its work cell, by damped least squares."""

import numpy as np
from hashing import uniform


def setup(size):
    n, maxit = (803, 7) if size == "small" else (1000000, 20)
    u = uniform(n, 3, 71)
    return {
        "targets": np.stack([0.35 + 0.5 * u[:, 0], u[:, 1] - 0.5, 0.1 + 0.7 * u[:, 2]]),
        "links": np.array([0.45, 0.4, 0.3, 0.2, 0.12]),
        "masses": np.array([6.0, 4, 3, 2, 5]),
        "home": np.array([1.3, -0.6, -0.6, -0.5, -0.3]),
        "limit": 2.2,
        "accuracy": 1e-5,
        "maxit": maxit,
    }


def run(inp, xp):
    x, y, z = xp.asarray(inp["targets"])
    links, masses, home = (xp.asarray(inp[k]) for k in ("links", "masses", "home"))
    n = len(x)
    yaw, radius = xp.arctan2(y, x), xp.hypot(x, y)
    # With five joints, running sums are products with a small triangular matrix.
    running = xp.tri(len(links))
    beyond = running.T * links

    def jacobian(q):
        pitch = running @ q
        return -beyond @ xp.sin(pitch), beyond @ xp.cos(pitch)

    q = xp.tile(home[:, None], (1, n))
    active = xp.arange(n)
    pending = []
    for _ in range(inp["maxit"]):
        if active.size == 0:
            break
        pending.append(active.size / n)

        qa = q[:, active]
        Jr, Jz = jacobian(qa)
        er, ez = radius[active] - Jz[0], z[active] + Jr[0]
        e2 = er * er + ez * ez
        damping = 0.05 + e2
        a, b, c = (Jr * Jr).sum(axis=0) + damping, (Jr * Jz).sum(axis=0), (Jz * Jz).sum(axis=0) + damping
        D = a * c - b * b
        qa += Jr * ((c * er - b * ez) / D) + Jz * ((a * ez - b * er) / D)
        q[:, active] = xp.clip(qa, -inp["limit"], inp["limit"])
        active = active[xp.sqrt(e2) > inp["accuracy"]]

    Jr, Jz = jacobian(q)
    dexterity = xp.sqrt((Jr * Jr).sum(axis=0) * (Jz * Jz).sum(axis=0) - (Jr * Jz).sum(axis=0) ** 2)
    torque = (9.81 * masses @ running * links) @ xp.cos(running @ q)
    totals = xp.stack([xp.abs(yaw).max(), dexterity.min(), dexterity.mean(), torque.max() / 100])
    return xp.concatenate([xp.asarray(pending), q.mean(axis=1), q.std(axis=1, ddof=1), totals])
