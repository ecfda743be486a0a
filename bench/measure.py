#!/usr/bin/env python3
"""Time the benchmarks in this folder, which prepare.py made, on the first GPU.

Every *.cl or *.cu in a benchmark's folder is a column: it is built, compared with the original and timed.
Exit status: 0 all match, 1 a difference or a failed build or launch.
"""
import argparse
import ctypes as C
import fcntl
import json
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import clcompare
import cuda_device
import report

HERE = Path(__file__).resolve().parent
DEVICE_NAME, DRIVER_VERSION = 0x102B, 0x102D
Device = clcompare.Device | cuda_device.Device


@dataclass
class Built:
    device: Device
    folder: Path
    launches: list[clcompare.Launch]
    kernels: list[str]
    # For each column, the first one with the same text. Only those are built and run.
    twins: dict[str, str] = field(default_factory=dict)
    programs: dict[str, C.c_void_p | cuda_device.Program] = field(default_factory=dict)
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
    """Reads what NVIDIA's driver prints under -cl-nv-verbose, and nvcc under -Xptxas=-v."""
    match = re.search(rf"properties for {kernel}\s.*?(\d+) bytes stack frame.*?Used (\d+) registers",
                      log, re.DOTALL)
    return {"stack": int(match[1]), "registers": int(match[2])} if match else {}


def columns_of(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.c[lu]"), key=lambda path: report.column_order(path.stem))


@cache
def open_device(suffix: str, scratch: Path) -> tuple[Device, str]:
    """The device for such files, and the options that make it report frames. Leaves its name in `scratch`."""
    if suffix == ".cu":
        gpu = cuda_device.Device()
        (scratch / f"device{suffix}").write_text(gpu.description())
        return gpu, ""
    device = clcompare.Device()
    name, driver = (query("clGetDeviceInfo", device.id, key) for key in (DEVICE_NAME, DRIVER_VERSION))
    (scratch / f"device{suffix}").write_text(f"{name}, driver {driver}")
    return device, "-cl-nv-verbose" if "NVIDIA" in name else ""


def build(folder: Path, scratch: Path) -> Built:
    device, extra_flags = open_device(columns_of(folder)[0].suffix, scratch)
    spec = json.loads((folder / "benchmark.json").read_text())
    built = Built(device, folder, [clcompare.parse_launch(line) for line in spec["launches"]], spec["kernels"])
    first_with_text: dict[bytes, str] = {}
    for path in columns_of(folder):
        column = path.stem
        built.twins[column] = first_with_text.setdefault(path.read_bytes(), column)
        if built.twins[column] != column:
            continue
        try:
            program = device.build(str(path), f"-I {folder}/include {spec['flags']} {extra_flags}")
            built.programs[column] = program
            built.logs[column] = device.build_log(program)
        except clcompare.Failure as failure:
            built.errors[column] = str(failure)
    return built


def run(built: Built, launch: clcompare.Launch, repeats: int, lock: Path) -> dict[str, report.Cell]:
    cells: dict[str, report.Cell] = {}
    outputs: dict[str, clcompare.Buffers] = {}
    with locked(lock, fcntl.LOCK_EX):
        for column, program in built.programs.items():
            try:
                outputs[column], milliseconds = built.device.run(program, launch, repeats)
                cells[column] = {"ms": milliseconds}
            except clcompare.Failure as failure:
                cells[column] = {"error": str(failure)}
    for column, buffers in outputs.items():
        if "original" not in outputs:
            cells[column] = {"error": "the original did not run"}
        elif column != "original" and (error := clcompare.first_difference(outputs["original"], buffers)):
            cells[column] = {"error": error}
    return cells


def rows_of(built: Built, repeats: int, lock: Path) -> Iterator[report.Row]:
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
        yield row(name, kernel, run(built, launch, repeats, lock))
    for kernel in built.kernels:
        yield row(f"{built.folder.name} {kernel}", kernel, {})


def failed_row(folder: Path, error: str) -> report.Row:
    return {"suite": folder.parent.name, "name": folder.name, "cells": {"original": {"error": error}}}


def work(folders: list[Path], taken: Synchronized, repeats: int, scratch: Path) -> None:
    """Builds benchmarks until none is left, then times those that it built."""
    mine: dict[int, Built] = {}
    with locked(scratch / "lock", fcntl.LOCK_SH):
        while True:
            with taken.get_lock():
                index, taken.value = taken.value, taken.value + 1
            if index >= len(folders):
                break
            try:
                mine[index] = build(folders[index], scratch)
            except clcompare.Failure as failure:  # there is no device for its language
                (scratch / f"{index}.json").write_text(json.dumps([failed_row(folders[index], str(failure))]))
    for index, built in mine.items():
        rows = list(rows_of(built, repeats, scratch / "lock"))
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
    if not options.patterns and not shutil.which("nvcc"):
        print("leaving out the CUDA benchmarks, because nvcc is not on PATH", file=sys.stderr)
        folders = [folder for folder in folders if folder.parent.name != report.CUDA_SUITE]
    if not folders:
        parser.error("no benchmark matches")
    # The longest builds start first.
    folders.sort(key=lambda folder: -sum(path.stat().st_size for path in columns_of(folder)))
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
        if not (devices := sorted(scratch.glob("device.*"))):
            sys.exit("measure.py: no OpenCL or CUDA device")
        for index, folder in enumerate(folders):
            done = scratch / f"{index}.json"
            rows += json.loads(done.read_text()) if done.exists() else [
                failed_row(folder, "the process that had this benchmark crashed")]
        results: report.Results = {"device": devices[0].read_text(), "repeats": options.repeats,
                                   "rows": sorted(rows, key=lambda row: row["name"])}
    options.json.write_text(json.dumps(results, indent=1) + "\n")
    print(report.tables(results))
    print(f"{time.monotonic() - start:.0f} s; results are in {options.json}")
    return int(any("error" in cell for row in rows for cell in row["cells"].values()))


if __name__ == "__main__":
    sys.exit(main())
