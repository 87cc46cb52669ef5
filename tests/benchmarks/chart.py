"""Draws the table that workloads.py writes with --csv as an SVG bar chart, on standard output."""

import csv
import sys
from xml.sax.saxutils import escape

LEFT, ROW, UNIT = 150, 22, 55


def main() -> None:
    rows = [(row["program"], float(row["auto x cupy"])) for row in csv.DictReader(sys.stdin)]
    width, height = LEFT + UNIT * max(ratio for _, ratio in rows) + 60, ROW * (len(rows) + 2)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-family="sans-serif">')
    print('<rect width="100%" height="100%" fill="white"/><g font-size="12">')
    print(f'<text x="{LEFT}" y="15">Speed under gpuAuto relative to CuPy, warm (the line is CuPy)</text>')
    for k, (name, ratio) in enumerate(rows, 1):
        colour = "#3b6ea5" if ratio >= 1 else "#c0504d"
        print(f'<text x="{LEFT - 6}" y="{ROW * k + 16}" text-anchor="end">{escape(name)}</text>')
        print(f'<rect x="{LEFT}" y="{ROW * k + 4}" width="{UNIT * ratio:.0f}" height="{ROW - 6}" fill="{colour}"/>')
        print(f'<text x="{LEFT + UNIT * max(ratio, 1) + 5:.0f}" y="{ROW * k + 16}">{ratio:.2f}</text>')
    print(f'<path d="M{LEFT + UNIT} {ROW}V{height - ROW + 4}" stroke="black"/></g></svg>')


if __name__ == "__main__":
    main()
