"""Times the programs of tests/workloads from upload to download, beside their CuPy twins.

Each side runs each program in a process of its own, which starts with empty kernel caches, the
driver's too. The device is started first. The peak is the memory that the side's pool then holds.
"""

import argparse
import csv
import importlib
import importlib.util
import itertools
import math
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from scilab import HERE, ROOT, quoted, timed_lines

FOLDER = ROOT / "tests/workloads"


class Timing(NamedTuple):
    first: float = math.nan
    warm: float = math.nan
    peak_bytes: float = math.nan
    checksum: float = math.nan


def time_scilab(side: str, name: str, options: argparse.Namespace) -> Timing:
    code = [
        f"w_side = {quoted(side)}; w_size = {quoted(options.size)}; w_profile = {int(options.profile)};",
        f"w_repeat = {options.repeat if side == 'scigpu' else 0}; w_name = {quoted(name)};",
        f"exec({quoted(HERE / 'workloads.sce')}, -1);",
    ]
    return Timing(*map(float, " ".join(timed_lines(code)).split()))


def time_cupy(name: str, options: argparse.Namespace) -> Timing:
    cp = importlib.import_module("cupy")
    cp.asarray([1.0, 2.0]).tolist()
    sys.path.insert(0, str(FOLDER))
    twin = importlib.import_module(name)
    given = twin.setup(options.size)
    times = []
    for _ in range(options.repeat + 1):
        start = time.perf_counter()
        result = cp.asnumpy(twin.run(given, cp))
        times.append(time.perf_counter() - start)
    return Timing(times[0], statistics.median(times[1:]), cp.get_default_memory_pool().total_bytes(), abs(result).sum())


def time_afresh(side: str, name: str, options: argparse.Namespace) -> Timing:
    with tempfile.TemporaryDirectory() as empty:
        caches = ["SCIGPU_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"]
        os.environ.update({cache: f"{empty}/{cache}" for cache in caches})
        if side != "cupy":
            return time_scilab(side, name, options)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(time_cupy, name, options).result()


def report(names: list[str], timings: dict[tuple[str, str], Timing], output: str | None) -> None:
    header = ["program", "warm ms", "cupy ms", "x cupy", "first s", "cupy first s", "x cupy first"]
    header += ["peak MB", "cupy MB", "plain ms", "x plain"]
    rows: dict[str, list[float]] = {}
    for name in names:
        ours, cupy, plain = (timings.get((side, name), Timing()) for side in ("scigpu", "cupy", "plain"))
        if any(abs(other.checksum / ours.checksum - 1) > 1e-8 for other in (cupy, plain)):
            sys.exit(f"{name}: the results disagree: {ours.checksum}, {cupy.checksum}, {plain.checksum}")
        rows[name] = [1e3 * ours.warm, 1e3 * cupy.warm, cupy.warm / ours.warm]
        rows[name] += [ours.first, cupy.first, cupy.first / ours.first]
        rows[name] += [ours.peak_bytes / 1e6, cupy.peak_bytes / 1e6, 1e3 * plain.warm, plain.warm / ours.warm]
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
    parser.add_argument("--sides", default="scigpu,cupy,plain")
    parser.add_argument("--profile", action="store_true", help="show gpuProfile's report of each program")
    parser.add_argument("--csv", help="also write the table to this file")
    options = parser.parse_args()

    names = sorted(path.stem for path in FOLDER.glob("*.sci") if re.search(options.pattern, path.stem))
    sides = [side for side in options.sides.split(",") if side != "cupy" or importlib.util.find_spec("cupy")]
    timings = {}
    for name, side in itertools.product(names, sides):
        timing = timings[side, name] = time_afresh(side, name, options)
        print(f"{side:7}{1e3 * timing.warm:10.2f} ms, first {timing.first:.2f} s  {name}", file=sys.stderr)
    report(names, timings, options.csv)


if __name__ == "__main__":
    main()
