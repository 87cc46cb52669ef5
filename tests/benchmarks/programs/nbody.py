"""Softened gravitational N-body problem: all pairs, leapfrog in time."""

import numpy as np
from hashing import uniform


def setup(size):
    n, steps = (101, 3) if size == "small" else (2048, 12)
    pos = 2 * uniform(n, 3, 7) - 1
    vel = 0.4 * np.column_stack([-pos[:, 1], pos[:, 0], uniform(n, 1, 8) - 0.5])
    mass = (0.5 + uniform(n, 1, 9).ravel()) / n
    return {"pos": pos, "vel": vel, "mass": mass, "softening": 0.05, "dt": 0.01, "steps": steps}


def run(inp, xp):
    pos, vel, mass = (xp.array(inp[k]) for k in ("pos", "vel", "mass"))
    dt = inp["dt"]

    def gravity(pos):
        dx, dy, dz = (pos[:, k] - pos[:, k, None] for k in range(3))
        r2 = dx * dx + dy * dy + dz * dz + inp["softening"] ** 2
        pull = mass * r2**-1.5
        return xp.stack([(pull * d).sum(axis=1) for d in (dx, dy, dz)], axis=1), r2

    acc, r2 = gravity(pos)
    for _ in range(inp["steps"]):
        vel += dt / 2 * acc
        pos += dt * vel
        acc, r2 = gravity(pos)
        vel += dt / 2 * acc

    kinetic = mass @ (vel * vel).sum(axis=1) / 2
    potential = -xp.triu(mass[:, None] * mass / xp.sqrt(r2), 1).sum()
    return xp.vstack([pos, vel, xp.stack([kinetic, potential, kinetic + potential])])
