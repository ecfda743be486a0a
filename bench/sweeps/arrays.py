#!/usr/bin/env python3
"""Prepare the sweeps that calibrate the placement model.

Time the folder with its measure.py on the machine with the GPU. In each row, `registers` and `local`
are what each home gives, and `unspill` is what the preset chose: '=' where it left the array alone.
"""
import sys
from collections.abc import Iterator
from itertools import product

from sweep import busy, main

ITEMS = 1 << 19
INDICES = {"divergent": "x >> 9", "uniform": "in[t]"}


def arrays() -> Iterator[tuple[str, str]]:
    """Array size against accesses per work-item and arithmetic per access."""
    densities = [(4, 0), (64, 0), (64, 8), (32, 64), (8, 512)]
    for size, index, (accesses, steps) in product((4, 8, 16, 32, 64, 128), INDICES, densities):
        group = 128 if size <= 64 else 64
        options = f"--only scalarize-array,localize-array,work-group-size --work-group-size {group}"
        yield f"array_{size:03}_{index}_accesses{accesses:02}_work{steps:03}", f"""\
// launch: k global={ITEMS} local={group} : uint[{ITEMS}] uint[{ITEMS}] int={accesses}
// variant unspill: {options}
// variant registers: {options} --force --set home=registers
// variant local: {options} --force --set home=local
kernel void k(global uint *out, global const uint *in, int count) {{
    uint a[{size}], x = in[get_global_id(0)];
    for (int i = 0; i < {size}; i++)
        a[i] = x + i;
    for (int t = 0; t < {accesses}; t++) {{
        uint at = ({INDICES[index]}) % {size};
        x = x * 5 + a[at];
        a[at] = x;
        {busy(steps)}
    }}
    out[get_global_id(0)] = x;
}}
"""


if __name__ == "__main__":
    sys.exit(main(__doc__, arrays()))
