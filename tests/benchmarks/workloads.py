"""Times the programs of tests/benchmarks/programs from upload to download, beside their CuPy ports.

The side "scigpu" moves each program's data with gpuArray, and "auto" runs it unedited under gpuAuto.
Each side runs each program in a process of its own, which starts with empty kernel caches, the
driver's too. The device is started first. The peak is the memory that the side's pool then holds.
Several processes may make their first calls together; the warm calls always run alone.
"""

import argparse
import csv
import importlib
import importlib.util
import math
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from scilab import HERE, quoted, timed_lines

FOLDER = HERE / "programs"
SIDES = ("scigpu", "auto", "cupy", "plain")


class Timing(NamedTuple):
    first: float = math.nan
    warm: float = math.nan
    peak_bytes: float = math.nan
    checksum: float = math.nan


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.05)


def time_scilab(side: str, name: str, options: argparse.Namespace, folder: Path) -> Timing:
    code = [
        f"w_side = {quoted(side)}; w_size = {quoted(options.size)}; w_profile = {int(options.profile)};",
        f"w_repeat = {0 if side == 'plain' else options.repeat}; w_name = {quoted(name)};",
        f"w_folder = {quoted(folder)}; exec({quoted(HERE / 'workloads.sce')}, -1);",
    ]
    return Timing(*map(float, " ".join(timed_lines(code)).split()))


def time_cupy(name: str, options: argparse.Namespace, folder: Path) -> Timing:
    cp = importlib.import_module("cupy")
    cp.asarray([1.0, 2.0]).tolist()
    sys.path.insert(0, str(FOLDER))
    port = importlib.import_module(name)
    given = port.setup(options.size)
    times = []
    for _ in range(options.repeat + 1):
        start = time.perf_counter()
        result = cp.asnumpy(port.run(given, cp))
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            (folder / "ready").touch()
            wait_until((folder / "go").exists)
    return Timing(times[0], statistics.median(times[1:]), cp.get_default_memory_pool().total_bytes(), abs(result).sum())


def time_afresh(side: str, name: str, options: argparse.Namespace, folder: Path) -> Timing:
    """Makes the file "ready" in the folder after the first call, and goes on once "go" is there."""
    caches = ["SCIGPU_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"]
    os.environ.update({cache: str(folder / cache) for cache in caches})
    return time_cupy(name, options, folder) if side == "cupy" else time_scilab(side, name, options, folder)


def time_together(side: str, names: list[str], options: argparse.Namespace) -> list[Timing]:
    spawning = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as empty:
        folders = [Path(tempfile.mkdtemp(dir=empty)) for _ in names]
        pools = [ProcessPoolExecutor(1, spawning) for _ in names]
        runs = [pool.submit(time_afresh, side, name, options, own) for pool, name, own in zip(pools, names, folders)]
        wait_until(lambda: all(run.done() or (own / "ready").exists() for run, own in zip(runs, folders)))
        for pool, own in zip(pools, folders):
            (own / "go").touch()
            pool.shutdown()
        for name, run in zip(names, runs):
            if run.exception():
                print(f"{name} failed under {side}: {run.exception()}", file=sys.stderr)
        return [Timing() if run.exception() else run.result() for run in runs]


def report(names: list[str], timings: dict[tuple[str, str], Timing], output: str | None) -> None:
    header = ["program", "warm ms", "cupy ms", "x cupy", "first s", "cupy first s", "x cupy first"]
    header += ["peak MB", "cupy MB", "auto ms", "auto x cupy", "plain ms", "x plain"]
    rows: dict[str, list[float]] = {}
    for name in names:
        ours, auto, cupy, plain = (timings.get((side, name), Timing()) for side in SIDES)
        rows[name] = [1e3 * ours.warm, 1e3 * cupy.warm, cupy.warm / ours.warm]
        rows[name] += [ours.first, cupy.first, cupy.first / ours.first]
        rows[name] += [ours.peak_bytes / 1e6, cupy.peak_bytes / 1e6, 1e3 * auto.warm, cupy.warm / auto.warm]
        rows[name] += [1e3 * plain.warm, plain.warm / ours.warm]
    ordered = sorted(rows.items(), key=lambda row: row[1][-1] if math.isnan(row[1][2]) else row[1][2])
    columns = zip(*rows.values(), strict=True)
    ordered.append(("geometric mean", [math.exp(statistics.fmean(map(math.log, column))) for column in columns]))
    table = [header] + [[name, *("-" if math.isnan(x) else f"{x:.2f}" for x in row)] for name, row in ordered]
    for row in table:
        print(f"{row[0]:20}" + "".join(f"{cell:>{len(top) + 2}}" for cell, top in zip(row[1:], header[1:])))
    if output:
        with open(output, "w") as file:
            csv.writer(file, lineterminator="\n").writerows(table)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times whole programs beside CuPy and plain Scilab.")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the names")
    parser.add_argument("--size", choices=["small", "large"], default="large")
    parser.add_argument("--repeat", type=int, default=5, help="warm calls, of which the median counts")
    parser.add_argument("--together", type=int, default=1, help="programs whose first calls run at once")
    parser.add_argument("--sides", default=",".join(SIDES))
    parser.add_argument("--profile", action="store_true", help="show gpuProfile's report of each program")
    parser.add_argument("--csv", help="also write the table to this file")
    options = parser.parse_args()

    names = sorted(path.stem for path in FOLDER.glob("*.sci") if re.search(options.pattern, path.stem))
    sides = [side for side in options.sides.split(",") if side != "cupy" or importlib.util.find_spec("cupy")]
    timings = {}
    for side in sides:
        # Plain Scilab's only call is its first.
        count = 1 if side == "plain" else options.together
        for batch in (names[first : first + count] for first in range(0, len(names), count)):
            for name, timing in zip(batch, time_together(side, batch, options)):
                timings[side, name] = timing
                print(f"{side:7}{1e3 * timing.warm:10.2f} ms, first {timing.first:.2f} s  {name}", file=sys.stderr)
    report(names, timings, options.csv)
    sums = {name: [timings[side, name].checksum for side in sides] for name in names}
    wrong = {name: each for name, each in sums.items() if not all(math.isclose(x, each[0], rel_tol=1e-8) for x in each)}
    if wrong:
        sys.exit(f"These results are missing or disagree: {wrong}")


if __name__ == "__main__":
    main()
