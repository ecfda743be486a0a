#!/usr/bin/env python3
"""Prepare the sweeps that calibrate stage-table, broadcast-uniform and work-group-size.

Time the folder with its measure.py on the machine with the GPU. In each row, `forced` is what the
rewrite gives, and `unspill` is what the preset chose: '=' where it left the kernel alone.
"""
import random
import sys
from collections.abc import Iterator
from itertools import product

from sweep import busy, main

ITEMS = 1 << 20
HEAD = "kernel void k(global uint *out, global const uint *in, int n, int count) {\n"


def source(rule: str, items: int, group: int, count: int, text: str) -> str:
    options = f"--only {rule} --work-group-size {group}"
    return (f"// launch: k global={items} local={group} : uint[{items}] uint[{ITEMS + 8192}] "
            f"int={items - 3} int={count}\n"
            f"// variant unspill: {options}\n// variant forced: {options} --force\n{text}")


def tables() -> Iterator[tuple[str, str]]:
    """Table size against reads per work-item and arithmetic per read."""
    densities = [(1, 0), (4, 0), (32, 0), (1, 256), (4, 64), (16, 32), (16, 256)]
    for size, (reads, steps), group in product((4, 16, 256, 4096), densities, (64, 256)):
        values = ", ".join(map(str, random.Random(size).sample(range(1 << 30), size)))
        yield f"table_{size:04}_reads{reads:02}_work{steps:03}_group{group:03}", source(
            "stage-table", ITEMS, group, 0,
            f"constant uint t[{size}] = {{{values}}};\n{HEAD}uint x = out[get_global_id(0)];\n"
            f"for (int r = 0; r < {reads}; r++) {{\n"
            f"x = x * 1664525u + t[(x >> 12) & {size - 1}]; {busy(steps)}\n}}\n"
            "out[get_global_id(0)] = x;\n}\n")


def streams() -> Iterator[tuple[str, str]]:
    """Trip count and occupancy against arithmetic per load, with and without idle work-items."""
    launches = [(33792, 2048), (ITEMS // 2, 1024), (ITEMS, 32), (ITEMS, 4)]
    for (items, trips), steps, idle in product(launches, (0, 4, 16, 64), (False, True)):
        text = source(
            "broadcast-uniform", items, 256, trips,
            f"{HEAD}{'if (get_global_id(0) >= n) return;' * idle}\nuint x = out[get_global_id(0)];\n"
            f"for (int i = 0; i < count; i++) {{\nx = x * 31 + in[i]; {busy(steps)}\n}}\n"
            "out[get_global_id(0)] = x;\n}\n")
        if steps == 4 and trips > 32:
            text += "".join(f"// variant tile{size}: --only broadcast-uniform --set tile-bytes={size}\n"
                            for size in (1024, 16384))
        if trips > 32:
            text += "// variant rolled: --only broadcast-uniform --set tile-unroll=1\n"
        yield f"stream_trips{trips:04}_work{steps:02}{'_idle' * idle}", text


def nests() -> Iterator[tuple[str, str]]:
    """Rows of a run-time length, and a short filter that a loop repeats."""
    for items, width in product((33792, ITEMS // 2), (3, 24, 512)):
        yield f"nest_width{width:03}_items{items:06}", source(
            "broadcast-uniform", items, 256, width,
            f"{HEAD}uint x = out[get_global_id(0)];\nfor (int r = 0; r < (n & 7) * 16; r++)\n"
            "for (int i = 0; i < count; i++) x = x * 31 + in[r * count + i];\n"
            "out[get_global_id(0)] = x;\n}\n")
    for items, taps in product((33792, ITEMS // 2), (8, 64, 512)):
        yield f"repeat_taps{taps:03}_items{items:06}", source(
            "broadcast-uniform", items, 256, 2048 // taps,
            f"{HEAD}uint x = out[get_global_id(0)];\nfor (int r = 0; r < count; r++)\n"
            f"for (int i = 0; i < {taps}; i++) x = (x ^ x >> 9) + in[i];\n"
            "out[get_global_id(0)] = x;\n}\n")


def registers() -> Iterator[tuple[str, str]]:
    """Live values against the group size that the attribute states."""
    for words, group in product((8, 16, 24, 32, 48, 96), (32, 64, 256)):
        each = range(words)
        yield f"attribute_words{words:02}_group{group:03}", source(
            "work-group-size", ITEMS // 4, group, 64,
            HEAD + "".join(f"uint v{i} = in[get_global_id(0) + {32 * i}];\n" for i in each)
            + "for (int r = 0; r < count; r++) {\n"
            + "".join(f"v{i} = v{i} * 5 + v{(i + 7) % words};\n" for i in each)
            + f"}}\nout[get_global_id(0)] = {' ^ '.join(f'v{i}' for i in each)};\n}}\n")


if __name__ == "__main__":
    sys.exit(main(__doc__, (*tables(), *streams(), *nests(), *registers())))
