"""Electron density of a crystal from diffraction amplitudes alone, by charge flipping."""

import math

import numpy as np
from hashing import uniform


def setup(size):
    n, atoms, cycles = ((18, 15, 14), 9, 6) if size == "small" else ((160, 144, 120), 2000, 12)
    voxels = math.prod(n)
    u = uniform(atoms, 2, 701)
    rho = np.bincount(np.ceil(voxels * u[:, 0]).astype(int) - 1, 6 + 10 * u[:, 1] ** 4, voxels)
    s2 = sum(h**2 for h in np.ix_(*(np.fft.fftfreq(m) for m in n)))
    amplitude = np.abs(np.fft.fftn(rho.reshape(n, order="F"))) * np.exp(-6 * s2) * ((s2 > 0) & (s2 < 0.2017))
    start = uniform(voxels, 1, 702).reshape(n, order="F")
    return {"amplitude": np.ascontiguousarray(amplitude), "start": np.ascontiguousarray(start), "cycles": cycles}


def run(inp, xp):
    amplitude = xp.asarray(inp["amplitude"])
    G = xp.fft.fftn(xp.asarray(inp["start"]))
    measured = xp.flatnonzero(amplitude > 0)
    observed = amplitude.take(measured)
    weak = observed < 0.25 * observed.mean()
    total = observed.sum()

    history = []
    charge = 0
    for cycle in range(inp["cycles"]):
        g = G.take(measured)
        modulus = xp.abs(g)
        f = g * (observed / modulus)
        if cycle > 0:
            f = xp.where(weak, g, f)
        F = xp.zeros(amplitude.size, dtype=complex)
        F[measured] = f
        F[0] = charge
        rho = xp.ascontiguousarray(xp.fft.ifftn(F.reshape(amplitude.shape)).real)

        sigma = xp.sqrt((rho * rho).mean() - rho.mean() ** 2)
        low = rho < 1.1 * sigma
        flipped = xp.where(low, -rho, rho)
        G = xp.fft.fftn(flipped)
        charge = G[0, 0, 0].real
        residual = xp.abs(observed - modulus * (total / modulus.sum())).sum() / total
        history.append(xp.stack([residual, flipped.mean() / sigma, low.sum() / rho.size]))

    peaks = xp.sort(rho[rho > 2 * sigma])[::-1] / sigma
    projection = rho.sum(axis=2).max(axis=1) / sigma
    return xp.concatenate([xp.stack(history, axis=1).ravel(), peaks[:20], projection])
