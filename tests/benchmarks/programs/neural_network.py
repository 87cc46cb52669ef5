"""A classifier with one hidden layer and a softmax output, trained on the whole batch by Adam."""

import numpy as np


def setup(size):
    n, d, hidden, epochs = (211, 5, 9, 4) if size == "small" else (100000, 20, 64, 40)
    classes = 6

    def upto(count):
        return np.arange(1, count + 1)

    X = np.sin(np.outer(upto(n), 0.37 * np.sqrt(upto(d))))
    label = np.floor(3 * (X[:, 0] + X[:, 1] + 2)) % classes
    return {
        "X": X,
        "Y": (label[:, None] == np.arange(classes)).astype(float),
        "W1": 0.3 * np.cos(np.outer(upto(d), np.sqrt(upto(hidden)))),
        "W2": 0.2 * np.sin(np.outer(upto(hidden), np.sqrt(upto(classes)))),
        "epochs": epochs,
    }


def run(inp, xp):
    def adam(w, m, v, g, t):
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        return w - 0.01 * (m / (1 - 0.9**t)) / (xp.sqrt(v / (1 - 0.999**t)) + 1e-4), m, v

    X, Y, W1, W2 = (xp.asarray(inp[k]) for k in ("X", "Y", "W1", "W2"))
    n, b1, loss = len(X), xp.zeros(W1.shape[1]), []
    m1 = v1 = m2 = v2 = mb = vb = 0.0
    for epoch in range(1, inp["epochs"] + 1):
        H = xp.tanh(X @ W1 + b1)
        Z = H @ W2
        E = xp.exp(Z - Z.max(axis=1, keepdims=True))
        Q = E / E.sum(axis=1, keepdims=True)
        loss.append(-(Y * xp.log(Q)).sum() / n)
        dZ = (Q - Y) / n
        dH = (dZ @ W2.T) * (1 - H**2)
        W2, m2, v2 = adam(W2, m2, v2, H.T @ dZ, epoch)
        W1, m1, v1 = adam(W1, m1, v1, X.T @ dH, epoch)
        b1, mb, vb = adam(b1, mb, vb, dH.sum(axis=0), epoch)
    return xp.concatenate([xp.stack(loss), W2.T.ravel(), b1])
