#!/usr/bin/env python3
"""Print the results of measure.py as Markdown tables, or draw them as a chart."""
import argparse
import json
import math
import statistics
from html import escape
from pathlib import Path
from typing import TypedDict

CUDA_SUITE, CUDA_TWINS = "cuda", "workloads"  # the same kernels in both languages
SUITES = ("workloads", CUDA_SUITE, "unseen", "real", "debian", "checks", "frames")
COLUMNS = ("original", "pragma", "reference", "unspill", "no-size", "nvidia", "force")
BARS = {"pragma": ("#pragma unroll", "#b8bec6"), "reference": ("reference", "#e8a33d"),
        "unspill": ("unspill", "#2b6cb0")}


class Cell(TypedDict, total=False):
    ms: float
    stack: int
    registers: int
    error: str
    unchanged: bool


class Row(TypedDict):
    suite: str
    name: str
    cells: dict[str, Cell]


class Results(TypedDict):
    device: str
    repeats: int
    rows: list[Row]


def column_order(column: str) -> tuple[int, str]:
    return COLUMNS.index(column) if column in COLUMNS else len(COLUMNS), column


def speedup(row: Row, column: str) -> float | None:
    before, after = (row["cells"].get(name, {}).get("ms") for name in ("original", column))
    return before / after if before and after else None


def geometric_mean(rows: list[Row], column: str) -> float | None:
    """None unless every row has a time, so that a failure cannot raise the mean."""
    speedups = [speedup(row, column) for row in rows]
    return statistics.geometric_mean(speedups) if all(speedups) else None


def ratio(value: float | None) -> str:
    return f"{value:.{2 if value < 10 else 1}f}" if value else ""


def cell_text(row: Row, column: str, with_resources: bool) -> str:
    cell = row["cells"].get(column, {})
    if "error" in cell:
        return "FAILED"
    parts = []
    if "ms" in cell:
        parts.append(f"{cell['ms']:.3f} ms" if column == "original" else ratio(speedup(row, column)))
    if cell.get("unchanged"):
        parts.append("=")
    elif "stack" in cell and (with_resources or "ms" not in cell):
        parts.append(f"({cell['stack']} B, {cell['registers']} r)")
    return " ".join(parts)


def markdown(lines: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        "| " + " | ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) + " |"
        for line in [lines[0], rule, *lines[1:]])


def suites_of(results: Results) -> dict[str, list[Row]]:
    return {suite: rows for suite in SUITES
            if (rows := [row for row in results["rows"] if row["suite"] == suite])}


def languages_side_by_side(cuda: list[Row], opencl: list[Row]) -> str:
    """CUDA with no options, beside OpenCL with its launch size stated."""
    twins = {row["name"]: row for row in opencl}
    pairs = [(twins[row["name"]], row) for row in cuda if row["name"] in twins]
    if not pairs:
        return ""
    means = [geometric_mean(list(rows), "unspill") for rows in zip(*pairs)]
    lines = [["both languages", "OpenCL", "unspill", "CUDA", "unspill"]]
    lines += [[pair[0]["name"], *(cell_text(row, column, False) for row in pair for column in ("original", "unspill"))]
              for pair in pairs]
    lines.append(["geometric mean", "", ratio(means[0]), "", ratio(means[1])])
    return markdown(lines) + (f"\n\nCUDA reaches {means[1] / means[0]:.0%} of OpenCL's mean." if all(means) else "")


def tables(results: Results, with_resources: bool = False) -> str:
    parts = [f"{results['device']}. Speed-up over the original, from the median of "
             f"{results['repeats']} runs.\n'=' is a file left unchanged; (B, r) are bytes of stack "
             "frame and registers."]
    suites = suites_of(results)
    for suite, rows in suites.items():
        columns = sorted({column for row in rows for column in row["cells"]}, key=column_order)
        lines = [[suite, *columns]]
        lines += [[row["name"], *(cell_text(row, column, with_resources) for column in columns)]
                  for row in rows]
        if suite not in ("checks", "frames"):
            lines.append(["geometric mean", "", *(ratio(geometric_mean(rows, c)) for c in columns[1:])])
        parts.append(markdown(lines))
    parts.append(languages_side_by_side(suites.get(CUDA_SUITE, []), suites.get(CUDA_TWINS, [])))
    parts += [f"FAILED {row['suite']}/{row['name']} {column}: {cell['error'][:300]}"
              for row in results["rows"] for column, cell in row["cells"].items() if "error" in cell]
    return "\n\n".join(filter(None, parts))


def chart(results: Results, suites: list[str]) -> str:
    """Horizontal bars on a logarithmic axis. They start at 1x, so a loss points left."""
    groups: list[tuple[str, bool, dict[str, float | None]]] = []
    for suite, rows in suites_of(results).items():
        if suite in suites:
            rows.sort(key=lambda row: -(speedup(row, "unspill") or 0))
            groups.append((f"{suite}: geometric mean", True, {c: geometric_mean(rows, c) for c in BARS}))
            groups += [(row["name"], False, {c: speedup(row, c) for c in BARS}) for row in rows]
    values = [1.0, *(value for _, _, bars in groups for value in bars.values() if value)]
    low, high = math.floor(math.log2(min(values) * 0.9)), math.ceil(math.log2(max(values) * 1.1))
    left, right, top, bar = 210, 750, 70, 10

    def x_of(value: float) -> float:
        return round(left + (math.log2(value) - low) / (high - low) * (right - left), 1)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'

    shapes, y = [], top
    for name, is_mean, bars in groups:
        y += 12 * is_mean
        drawn = {column: value for column, value in bars.items() if value}
        style = 'text-anchor="end"' + ' font-weight="bold"' * is_mean
        shapes.append(text(left - 8, y + bar * len(drawn) / 2 + 4, name, style))
        for column, value in drawn.items():
            start, end = sorted((x_of(1), x_of(value)))
            shapes.append(f'<rect x="{start}" y="{y}" width="{max(end - start, 1):.1f}" '
                          f'height="{bar - 1}" fill="{BARS[column][1]}"/>')
            shapes.append(text(round(end + 4), y + bar - 2, ratio(value), 'font-size="9"'))
            y += bar
        y += 7
    frame = [text(12, 22, f"Speed-up over the original kernel ({results['device']})", 'font-weight="bold"')]
    for index, (label, colour) in enumerate(BARS.values()):
        frame += [f'<rect x="{left + 140 * index}" y="34" width="10" height="10" fill="{colour}"/>',
                  text(left + 140 * index + 15, 43, label)]
    for power in range(low, high + 1):
        x = x_of(2 ** power)
        frame += [f'<path d="M{x} {top}V{y}" stroke="{"#e4e7eb" if power else "#555"}"/>',
                  text(x, top - 5, f"{2 ** power}x", 'text-anchor="middle" font-size="10"')]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{y + 10}" viewBox="0 0 800 {y + 10}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>', *frame, *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--resources", action="store_true", help="add stack frames and registers")
    parser.add_argument("--svg", type=Path, help="write the chart here and print nothing")
    parser.add_argument("--suites", default="workloads,unseen,real", help="those in the chart")
    options = parser.parse_args()
    results = json.loads(options.results.read_text())
    if options.svg:
        options.svg.write_text(chart(results, options.suites.split(",")))
    else:
        print(tables(results, options.resources))


if __name__ == "__main__":
    main()
