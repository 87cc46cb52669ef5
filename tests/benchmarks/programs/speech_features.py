"""Mel cepstra, their deltas and the pitch of a set of speech recordings, one recording a row."""

import numpy as np
from hashing import uniform


def setup(size):
    n, recordings = (4001, 3) if size == "small" else (160000, 40)
    fs = 16000
    t = np.arange(n) / fs
    noise = uniform(n + recordings, 1, 4).ravel() - 0.5
    envelope = np.maximum(np.sin(2 * np.pi * 3.1 * t), 0)
    vibrato = t + 0.002 * np.sin(2 * np.pi * 4.3 * t)
    audio = np.empty((recordings, n))
    for r in range(recordings):
        voice = np.sin(2 * np.pi * (103 + 3.7 * (r + 1)) * vibrato)
        audio[r] = envelope * voice / (1.2 - voice) + 0.05 * noise[r : r + n]
    return {"audio": audio, "fs": fs, "frame": 512, "hop": 80, "bands": 40, "cepstra": 13}


def mel_bank(bands, nfft, fs):
    edges = 700 * (10 ** (np.linspace(0, 2595 * np.log10(1 + fs / 1400), bands + 2)[:, None] / 2595) - 1)
    f = np.fft.rfftfreq(nfft, 1 / fs)
    rising = (f - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - f) / (edges[2:] - edges[1:-1])
    return np.maximum(0, np.minimum(rising, falling))


def run(inp, xp):
    audio = xp.asarray(inp["audio"])
    N, bands, fs = inp["frame"], inp["bands"], inp["fs"]
    index = xp.arange(0, audio.shape[1] - N + 1, inp["hop"])[:, None] + xp.arange(N)
    taper = xp.hamming(N)
    bank = xp.asarray(mel_bank(bands, 2 * N, fs))
    cosines = (2 / bands) ** 0.5 * xp.cos(np.pi * xp.outer(xp.arange(bands) + 0.5, xp.arange(inp["cepstra"])) / bands)
    shortest, longest = 40, 200

    out = []
    for x in audio:
        frames = xp.concatenate([x[:1], x[1:] - 0.97 * x[:-1]])[index] * taper
        power = xp.abs(xp.fft.rfft(frames, 2 * N)) ** 2

        mfcc = xp.log(power @ bank.T + 1e-10) @ cosines
        delta = (mfcc[2:] - mfcc[:-2]) / 2

        correlation = xp.fft.irfft(power)
        energy, candidates = correlation[:, 0], correlation[:, shortest : longest + 1]
        pitch = fs / (candidates.argmax(axis=1) + shortest)
        voiced = (candidates.max(axis=1) > 0.3 * energy) & (energy > 0.2 * energy.mean())
        crossings = xp.abs(xp.diff(xp.sign(frames), axis=1)).sum(axis=1) / (2 * N)

        summary = xp.stack([xp.median(pitch[voiced]) / 100, voiced.mean(), crossings.mean()])
        out.append(xp.concatenate([mfcc[voiced].mean(axis=0), delta.std(axis=0, ddof=1), summary]))
    return xp.stack(out, axis=1)
