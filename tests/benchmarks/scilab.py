"""Runs Scilab code for the benchmarks."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def quoted(text: object) -> str:
    return '"' + str(text).replace('"', '""').replace("'", "''") + '"'


def timed_lines(code: list[str], shows_rest: bool = True) -> Iterator[str]:
    """What follows the word "timed" in each line that the code prints. Other output may be shown."""
    with tempfile.NamedTemporaryFile("w", suffix=".sce") as script:
        script.write("\n".join(code))
        script.flush()
        with subprocess.Popen([ROOT / "etc/run-scilab", script.name], stdout=subprocess.PIPE, text=True) as scilab:
            for line in scilab.stdout or []:
                if "timed " in line:
                    yield line.partition("timed ")[2].strip()
                elif shows_rest:
                    print(line, end="", file=sys.stderr)
