"""Matrix-free conjugate gradient with a Jacobi preconditioner for c(x,y)*u - laplacian(u) = b."""

import numpy as np


def setup(size):
    nx, ny, absorption, rtol = (53, 39, 6, 1e-6) if size == "small" else (2048, 2048, 1.5, 1e-9)
    I, J = np.ogrid[1 : nx + 1, 1 : ny + 1]
    return {
        "c": absorption * (1.5 + 0.5 * np.sin(0.05 * I + 0.08 * J)),
        "b": np.cos(0.021 * I) * np.sin(0.034 * J) + (I * J + 3 * I) % 17 / 17,
        "rtol": rtol,
        "maxit": 200,
    }


def apply(D, U):
    Y = D * U
    Y[:-1, :] -= U[1:, :]
    Y[1:, :] -= U[:-1, :]
    Y[:, :-1] -= U[:, 1:]
    Y[:, 1:] -= U[:, :-1]
    return Y


def run(inp, xp):
    def dot(a, b):
        return a.ravel() @ b.ravel()

    D = xp.asarray(inp["c"]) + 4
    r = xp.array(inp["b"])

    x = xp.zeros_like(r)
    p = r / D
    rz = dot(r, p)
    goal = inp["rtol"] ** 2 * float(dot(r, r))
    it = 0
    while float(dot(r, r)) > goal and it < inp["maxit"]:
        Ap = apply(D, p)
        alpha = rz / dot(p, Ap)
        x += alpha * p
        r -= alpha * Ap
        z = r / D
        previous, rz = rz, dot(r, z)
        p *= rz / previous
        p += z
        it += 1

    return xp.concatenate(
        [x.max(axis=1), xp.sqrt((x * x).mean(axis=0)), xp.abs(x).max().reshape(1), xp.full(1, it / inp["maxit"])]
    )
