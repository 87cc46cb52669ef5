"""Potential of fixed charges screened by mobile ones: a fixed point around an FFT Poisson solver."""

import numpy as np


def setup(size):
    nx, ny, iterations = (63, 45, 3) if size == "small" else (2048, 2048, 12)
    X = 2 * np.pi * np.arange(nx)[:, None] / nx
    Y = 2 * np.pi * np.arange(ny) / ny
    charge = (
        6 * np.exp(4 * (np.cos(X - 2) + np.cos(Y - 1) - 2))
        - 4 * np.exp(9 * (np.cos(X - 5) + np.cos(Y - 4) - 2))
        + np.sin(7 * X + 3 * Y)
    )
    return {
        "charge": charge,
        "kx": np.fft.fftfreq(nx, 1 / nx),
        "ky": np.fft.rfftfreq(ny, 1 / ny),
        "screening": 0.4,
        "iterations": iterations,
    }


def run(inp, xp):
    charge = xp.asarray(inp["charge"])
    kx, ky = xp.asarray(inp["kx"])[:, None], xp.asarray(inp["ky"])
    K2 = kx * kx + ky * ky
    K2[0, 0] = 1

    phi = xp.zeros_like(charge)
    change = xp.zeros(inp["iterations"])
    for it in range(inp["iterations"]):
        mobile = xp.exp(-phi)
        phihat = xp.fft.rfft2(charge + inp["screening"] / mobile.mean() * mobile)
        phihat /= K2
        phihat[0, 0] = 0
        previous, phi = phi, xp.fft.irfft2(phihat, charge.shape)
        change[it] = xp.abs(phi - previous).max()

    Ex = xp.fft.irfft2(-1j * kx * phihat, charge.shape)
    Ey = xp.fft.irfft2(-1j * ky * phihat, charge.shape)
    energy = (Ex * Ex + Ey * Ey) / 2
    return xp.concatenate([phi[:, 6], Ex[10, :], energy.mean(axis=1), change])
