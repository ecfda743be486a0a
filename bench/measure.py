#!/usr/bin/env python3
"""Time the benchmarks in this folder, which prepare.py made, on the first GPU.

Every *.cl in a benchmark's folder is a column: it is built, compared with original.cl and timed.
Exit status: 0 all match, 1 a difference or a failed build or launch.
"""
import argparse
import ctypes as C
import fcntl
import json
import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import clcompare
import report

HERE = Path(__file__).resolve().parent
DEVICE_NAME, DRIVER_VERSION, BUILD_LOG = 0x102B, 0x102D, 0x1183


@dataclass
class Built:
    folder: Path
    launches: list[clcompare.Launch]
    kernels: list[str]
    # For each column, the first one with the same text. Only those are built and run.
    twins: dict[str, str] = field(default_factory=dict)
    programs: dict[str, C.c_void_p] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


@contextmanager
def locked(path: Path, mode: int) -> Iterator[None]:
    """Builds share the device and a timing has it alone. A crash releases the lock."""
    with open(path, "w") as file:
        fcntl.flock(file, mode)
        yield


def query(function: str, *arguments: object) -> str:
    text = C.create_string_buffer(1 << 20)
    clcompare.call(function, *arguments, C.c_size_t(len(text)), text, None)
    return text.value.decode(errors="replace")


def resources(log: str, kernel: str) -> dict[str, int]:
    """Reads what NVIDIA's driver prints under -cl-nv-verbose."""
    match = re.search(rf"properties for {kernel}\s.*?(\d+) bytes stack frame.*?Used (\d+) registers",
                      log, re.DOTALL)
    return {"stack": int(match[1]), "registers": int(match[2])} if match else {}


def build(device: clcompare.Device, folder: Path, extra_flags: str) -> Built:
    spec = json.loads((folder / "benchmark.json").read_text())
    built = Built(folder, [clcompare.parse_launch(line) for line in spec["launches"]], spec["kernels"])
    first_with_text: dict[bytes, str] = {}
    for path in sorted(folder.glob("*.cl"), key=lambda path: report.column_order(path.stem)):
        column = path.stem
        built.twins[column] = first_with_text.setdefault(path.read_bytes(), column)
        if built.twins[column] != column:
            continue
        try:
            program = device.build(str(path), f"-I {folder}/include {spec['flags']} {extra_flags}")
            built.programs[column] = program
            built.logs[column] = query("clGetProgramBuildInfo", program, device.id, BUILD_LOG)
        except clcompare.Failure as failure:
            built.errors[column] = str(failure)
    return built


def run(device: clcompare.Device, built: Built, launch: clcompare.Launch, repeats: int,
        lock: Path) -> dict[str, report.Cell]:
    cells: dict[str, report.Cell] = {}
    outputs: dict[str, clcompare.Buffers] = {}
    with locked(lock, fcntl.LOCK_EX):
        for column, program in built.programs.items():
            try:
                outputs[column], milliseconds = device.run(program, launch, repeats)
                cells[column] = {"ms": milliseconds}
            except clcompare.Failure as failure:
                cells[column] = {"error": str(failure)}
    for column, buffers in outputs.items():
        if "original" not in outputs:
            cells[column] = {"error": "the original did not run"}
        elif column != "original" and (error := clcompare.first_difference(outputs["original"], buffers)):
            cells[column] = {"error": error}
    return cells


def rows_of(device: clcompare.Device, built: Built, repeats: int, lock: Path) -> Iterator[report.Row]:
    def row(name: str, kernel: str, timed: dict[str, report.Cell]) -> report.Row:
        cells = {column: {"error": error} for column, error in built.errors.items()}
        cells |= {column: resources(log, kernel) | timed.get(column, {})
                  for column, log in built.logs.items()}
        return {"suite": built.folder.parent.name, "name": name, "cells": {
            column: cells[twin] | {"unchanged": twin == "original" != column}
            for column, twin in built.twins.items()}}

    for launch in built.launches:
        kernel, sizes, _ = launch
        group = "x".join(map(str, sizes.get("local") or ["any"]))
        name = built.folder.name + (f" {kernel} {group}" if built.launches[1:] else "")
        yield row(name, kernel, run(device, built, launch, repeats, lock))
    for kernel in built.kernels:
        yield row(f"{built.folder.name} {kernel}", kernel, {})


def work(folders: list[Path], taken: Synchronized, repeats: int, scratch: Path) -> None:
    """Builds benchmarks until none is left, then times those that it built."""
    mine: dict[int, Built] = {}
    with locked(scratch / "lock", fcntl.LOCK_SH):
        device = clcompare.Device()
        name, driver = (query("clGetDeviceInfo", device.id, key) for key in (DEVICE_NAME, DRIVER_VERSION))
        (scratch / "device").write_text(f"{name}, driver {driver}")
        while True:
            with taken.get_lock():
                index, taken.value = taken.value, taken.value + 1
            if index >= len(folders):
                break
            mine[index] = build(device, folders[index], "-cl-nv-verbose" if "NVIDIA" in name else "")
    for index, built in mine.items():
        rows = list(rows_of(device, built, repeats, scratch / "lock"))
        (scratch / f"{index}.json").write_text(json.dumps(rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", help="only benchmarks whose SUITE/NAME contains one")
    parser.add_argument("--json", type=Path, default=HERE / "results.json")
    parser.add_argument("--repeats", type=int, default=15, help="runs to take the median of")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes that build")
    options = parser.parse_args()
    folders = [path.parent for path in HERE.glob("*/*/benchmark.json")
               if any(part in str(path.parent.relative_to(HERE)) for part in options.patterns or [""])]
    if not folders:
        parser.error("no benchmark matches")
    # The longest builds start first.
    folders.sort(key=lambda folder: -sum(path.stat().st_size for path in folder.glob("*.cl")))
    os.environ["CUDA_CACHE_DISABLE"] = "1"  # a cached build prints no log

    start, rows = time.monotonic(), []
    with tempfile.TemporaryDirectory() as name:
        scratch, taken = Path(name), multiprocessing.Value("i", 0)
        workers = [multiprocessing.Process(target=work, args=(folders, taken, options.repeats, scratch))
                   for _ in range(min(options.jobs, len(folders)))]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        if not (scratch / "device").exists():
            sys.exit("measure.py: no OpenCL device")
        for index, folder in enumerate(folders):
            done = scratch / f"{index}.json"
            rows += json.loads(done.read_text()) if done.exists() else [
                {"suite": folder.parent.name, "name": folder.name,
                 "cells": {"original": {"error": "the process that had this benchmark crashed"}}}]
        results: report.Results = {"device": (scratch / "device").read_text(), "repeats": options.repeats,
                                   "rows": sorted(rows, key=lambda row: row["name"])}
    options.json.write_text(json.dumps(results, indent=1) + "\n")
    print(report.tables(results))
    print(f"{time.monotonic() - start:.0f} s; results are in {options.json}")
    return int(any("error" in cell for row in rows for cell in row["cells"].values()))


if __name__ == "__main__":
    sys.exit(main())
