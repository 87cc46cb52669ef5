"""Times compiled loops.

The scripts of tests/benchmarks/loops run unedited, in plain Scilab and then under gpuAuto. The jobs of
elements.sci run as a loop, vectorised by hand, and as a Numba CUDA kernel where Numba finds a GPU.
"""

import argparse
import importlib
import math
import statistics
import time
from typing import Any

from scilab import HERE, ROOT, quoted, timed_lines

FOLDER = HERE / "loops"
JOBS = ("blend", "stencil", "branch", "distance")
LOAD = [f"exec({quoted(ROOT / 'loader.sce')}, -1);", "gpuGet(gpuArray([1, 2]) + 1);", 'gpuAuto("on");']
BLOCK = 256


def time_script(name: str, size: str, runs: int, setup: list[str]) -> list[list[float]]:
    """Each run's seconds and the sum of its result. A script clears all variables, so none is kept here."""
    run = (
        f"tic(); exec({quoted(FOLDER / name)}, -1); result = sum(abs(result));"
        'mprintf("timed %.6f %.17g\\n", toc(), result); clear'
    )
    lines = timed_lines([f'setenv("SIZE", {quoted(size)});', *setup, *[run] * runs], shows_rest=False)
    return [[float(word) for word in line.split()] for line in lines]


def scripts(options: argparse.Namespace) -> None:
    print(f"{'script':18} {'plain s':>9} {'first s':>9} {'warm s':>9} {'gain':>7} {'error':>8}")
    for script in sorted(FOLDER.glob("*.sce")):
        ((plain, wanted),) = time_script(script.name, options.size, 1, [])
        runs = time_script(script.name, options.size, 1 + options.repeat, LOAD)
        warm = statistics.median(run[0] for run in runs[1:])
        error = max(abs(run[1] / wanted - 1) for run in runs)
        print(f"{script.stem:18} {plain:9.3f} {runs[0][0]:9.4f} {warm:9.4f} {plain / warm:6.0f}x {error:8.1e}")


def numba_kernels(cuda: Any, float64: Any) -> dict[str, Any]:
    """Each takes flat column-major arrays and the length of a column."""

    def blend(a: Any, b: Any, c: Any, n: int) -> None:
        k = cuda.grid(1)
        if k < n * n:
            c[k] = 0.25 * a[k] + 0.75 * b[k]

    def stencil(a: Any, b: Any, c: Any, n: int) -> None:
        i, j = cuda.grid(2)
        k = i + n * j
        if 0 < i < n - 1 and 0 < j < n - 1:
            c[k] = (a[k - 1] + a[k + 1] + a[k - n] + a[k + n] + b[k]) / 4
        elif i < n:
            c[k] = a[k]

    def branch(a: Any, b: Any, c: Any, n: int) -> None:
        k = cuda.grid(1)
        if k < n * n:
            c[k] = math.exp(-a[k]) if a[k] > b[k] else a[k] * b[k]

    def distance(a: Any, b: Any, c: Any, n: int) -> None:
        sums, lane, own = cuda.shared.array(BLOCK, float64), cuda.threadIdx.x, 0.0
        for k in range(cuda.grid(1), n * n, cuda.gridsize(1)):
            own += (a[k] - b[k]) * (a[k] - b[k])
        sums[lane] = own
        apart = BLOCK // 2
        while apart > 0:
            cuda.syncthreads()
            if lane < apart:
                sums[lane] += sums[lane + apart]
            apart //= 2
        if lane == 0:
            c[cuda.blockIdx.x] = sums[0]

    return {kernel.__name__: cuda.jit(kernel) for kernel in (blend, stencil, branch, distance)}


def time_numba(side: int, repeats: int) -> dict[str, float]:
    try:
        numba, cuda, numpy = (importlib.import_module(name) for name in ("numba", "numba.cuda", "numpy"))
    except ImportError:
        return {}
    if not cuda.is_available():
        return {}
    a, b, c = (cuda.to_device(numpy.random.default_rng(seed).random(side * side)) for seed in range(3))
    blocks = {"stencil": (-(-side // BLOCK), side), "distance": min(2048, side)}
    medians = {}
    for name, kernel in numba_kernels(cuda, numba.float64).items():
        launch = kernel[blocks.get(name, -(-side * side // BLOCK)), (BLOCK, 1) if name == "stencil" else BLOCK]
        seconds = []
        for _ in range(3 + repeats):
            start = time.perf_counter()
            launch(a, b, c, side)
            if name == "distance":
                c[: min(2048, side)].copy_to_host().sum()
            cuda.synchronize()
            seconds.append(time.perf_counter() - start)
        medians[name] = statistics.median(seconds[3:])
    return medians


def elements(options: argparse.Namespace) -> None:
    side, repeats = options.side, 5 * options.repeat
    code = [*LOAD, f"exec({quoted(FOLDER / 'elements.sci')}, -1);"]
    code += [f"A = gpuRand({side}, {side}); B = gpuRand({side}, {side}); gpuSync(A, B);"]
    code += [f"time_job({job}_{form}, A, B, {repeats});" for job in JOBS for form in ("loop", "vectorised")]
    timings = [[float(word) for word in line.split()] for line in timed_lines(code)]
    numba = time_numba(side, repeats)
    print(f"{'job':9} {'loop ms':>9} {'vector ms':>9} {'Numba ms':>9} {'of vector':>9} {'of Numba':>9} {'error':>8}")
    for job, (loop, got), (vectorised, wanted) in zip(JOBS, timings[::2], timings[1::2], strict=True):
        peer = numba.get(job, math.nan)
        print(
            f"{job:9} {1e3 * loop:9.3f} {1e3 * vectorised:9.3f} {1e3 * peer:9.3f} "
            f"{vectorised / loop:8.2f}x {peer / loop:8.2f}x {abs(got / wanted - 1):8.1e}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["scripts", "elements"])
    parser.add_argument("--size", choices=["small", "large"], default="large")
    parser.add_argument("--side", type=int, default=8192, help="rows and columns of the jobs' matrices")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    if options.only != "elements":
        scripts(options)
    if options.only != "scripts":
        elements(options)


if __name__ == "__main__":
    main()
