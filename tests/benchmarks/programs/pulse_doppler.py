"""A pulse-Doppler scan: beam forming, pulse compression, clutter cancelling, Doppler filters and CFAR detection."""

import math

import numpy as np


def setup(size):
    gates, pulses, taps, beams = (135, 15, 11, 4) if size == "small" else (4096, 257, 128, 40)
    channels = 2
    chirp = np.exp(1j * np.pi * 0.8 * (np.arange(taps) - taps / 2) ** 2 / taps)

    # Noise from an integer hash.
    k = np.arange(1, channels * pulses * gates + 1, dtype=np.int64).reshape(channels, pulses, gates)
    p = 67108859
    h = k * k % p
    h = (h * h + k) % p
    echoes = (h // 8192 / 8192 - 0.5) + 1j * (h % 8192 / 8192 - 0.5)

    # Range (as a fraction), Doppler (cycles a pulse), sine of the bearing, amplitude. The last is ground clutter.
    targets = [(0.21, 0.13, -0.4, 0.9), (0.48, -0.27, 0.1, 0.6), (0.77, 0.36, 0.5, 0.4), (0.33, 0, 0, 20)]
    channel, pulse = np.ogrid[:channels, :pulses]
    for distance, doppler, bearing, amplitude in targets:
        start = math.floor(distance * gates)
        slow = np.exp(1j * np.pi * bearing * channel + 2j * np.pi * doppler * pulse)
        echoes[:, :, start : start + taps] += slow[:, :, None] * amplitude * chirp
    return {"echoes": echoes, "chirp": chirp, "bearings": np.linspace(-0.7, 0.7, beams)}


def run(inp, xp):
    echoes = xp.asarray(inp["echoes"])
    channels, pulses, gates = echoes.shape
    echoes = echoes.reshape(channels, -1)
    guard, train, threshold = 2, 12, 14

    matched = xp.fft.fft(xp.asarray(inp["chirp"]), gates).conj()
    taper = xp.hamming(pulses - 1)[:, None]
    steering = xp.asarray(np.exp(-1j * np.pi * np.outer(inp["bearings"], np.arange(channels))) / channels)
    reach = guard + train
    C = xp.zeros((pulses - 1, gates + 1))

    out = xp.zeros((len(steering), 5))
    for b in range(len(steering)):
        x = xp.fft.fft((steering[b] @ echoes).reshape(pulses, gates))
        x *= matched
        x = xp.diff(xp.fft.ifft(x), axis=0)
        x *= taper
        P = abs(xp.fft.fft(x, axis=0)) ** 2

        # The mean of the training cells on both sides in range.
        C[:, 1:] = P.cumsum(axis=1)
        windows = C[:, train:] - C[:, :-train]
        offset = reach + guard + 1
        background = (windows[:, :-offset] + windows[:, offset:]) / (2 * train)
        ratio = P[:, reach:-reach] / background

        doppler, gate = xp.nonzero(ratio > threshold)
        out[b, 0] = 10 * xp.log10(P.max())
        out[b, 1] = 10 * xp.log10(ratio.mean())
        out[b, 2] = gate.size
        if gate.size:
            out[b, 3] = 100 * (gate.mean() + 1 + reach) / gates
            out[b, 4] = 100 * (doppler.mean() + 1) / pulses
    return out
