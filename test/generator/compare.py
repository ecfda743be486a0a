#!/usr/bin/env python3
"""Compare the programs of each NAME/original in a folder with those of NAME/rewritten on a device.

Needs only Python and OpenCL; for CUDA programs, also Clang on `cpu` and nvcc on `gpu`.
"""
from __future__ import annotations

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TextIO

sys.path.append(str(Path(__file__).resolve().parent.parent / "support"))
import clcompare
import cucompare
import cuda_on_cpu

DEVICES = ("oclgrind", "pocl", "cpu", "gpu")
ORIGINAL, REWRITTEN = "original", "rewritten"
SECONDS_PER_KERNEL = 300
# Oclgrind needs under a second, so this much means an endless loop. It counts processor time, so
# that a busy machine fails nothing.
OCLGRIND_SECONDS_PER_KERNEL = 30
PASSED, DIFFERENT = "ok", "different results"
# A pass holds for this judge only.
JUDGE_SOURCE = cuda_on_cpu.SOURCE + b"".join(
    Path(file).read_bytes() for file in (__file__, clcompare.__file__, cucompare.__file__))


def verdict(device: clcompare.Device, pair: Path, log: TextIO) -> str:
    for program in sorted((pair / ORIGINAL).glob("*.cl")):
        text = program.read_text()
        launches = [clcompare.parse_launch(line) for line in re.findall(r"// launch:(.*)", text)]
        for flags in dict.fromkeys(re.findall(r"// flags: (.*)", text)):
            # -w saves printing warnings, but it would also cancel -Werror.
            options, outputs = flags if "-Werror" in flags else f"-w {flags}", []
            for role in (ORIGINAL, REWRITTEN):
                try:
                    built = device.build(str(pair / role / program.name), options)
                    outputs.append([device.run(built, launch, 0)[0] for launch in launches])
                    clcompare.cl.clReleaseProgram(built)
                    if report := log.read().strip():
                        raise clcompare.Failure(report)
                except clcompare.Failure as failure:
                    return f"{role}: {' '.join(str(failure).split())[:300]} in {program.name} with {flags}"
            for expected, actual in zip(*outputs):
                if difference := clcompare.first_difference(expected, actual):
                    return f"{DIFFERENT}: {difference} in {program.name} with {flags}"
    return PASSED


def serve(device_name: str) -> None:
    """Reads one folder a line and prints one verdict a line. A fault in a kernel may end this process."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        if device_name == "oclgrind":
            clcompare.use_oclgrind(log.name)
            os.environ.update(OCLGRIND_NUM_THREADS="1")
        if device_name == "pocl":
            os.environ.update(OCL_ICD_VENDORS="pocl.icd", POCL_KERNEL_CACHE="0", POCL_MAX_PTHREAD_COUNT="1",
                              POCL_WORK_GROUP_SPECIALIZATION="0")
        device = clcompare.Device()
        for line in sys.stdin:
            if device_name == "oclgrind":
                signal.setitimer(signal.ITIMER_PROF, OCLGRIND_SECONDS_PER_KERNEL)
            else:
                signal.alarm(SECONDS_PER_KERNEL)
            result = verdict(device, Path(line.rstrip("\n")), log)
            signal.alarm(0)
            print(result, flush=True)


class Judge:
    """An OpenCL device has a process of its own, which lasts from one pair to the next because it is slow to start."""

    def __init__(self, device_name: str) -> None:
        self.device_name = device_name
        self.process: subprocess.Popen[str] | None = None
        self.errors = tempfile.TemporaryFile("a+", errors="replace")

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.errors.close()

    def stop(self) -> int:
        process, self.process = self.process, None
        if not process:
            return 0
        process.communicate()
        return process.returncode

    def compare(self, pair: Path) -> str:
        if programs := [(path, pair / REWRITTEN / path.name) for path in sorted((pair / ORIGINAL).glob("*.cu"))]:
            return next(filter(None, cucompare.compare(programs, on_gpu=self.device_name == "gpu")), PASSED)
        self.errors.truncate(0)
        self.process = self.process or subprocess.Popen(
            [sys.executable, __file__, "--serve", self.device_name], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self.errors, text=True, errors="replace")
        print(pair, file=self.process.stdin, flush=True)
        result = self.process.stdout.readline().strip()
        if result == PASSED or result.startswith(DIFFERENT) or "build failed" in result:
            return result
        status = self.stop()  # a launch that went wrong may leave the device in a bad state
        self.errors.seek(0)
        return result or (f"the device's process ended with status {status}: "
                          + " ".join(self.errors.read().split())[-300:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=DEVICES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--batch", type=int, default=200, help="kernels for each process")
    options = parser.parse_args()
    pairs = sorted(path.parent for path in options.folder.rglob(REWRITTEN))
    batches = [pairs[at:at + options.batch] for at in range(0, len(pairs), options.batch)]

    def run(batch: list[Path]) -> int:
        with Judge(options.device) as judge:
            failures = [f"{pair}: {result}" for pair in batch if (result := judge.compare(pair)) != PASSED]
        print("\n".join([*failures, f"{len(batch) - len(failures)} of {len(batch)} match"]), flush=True)
        return len(failures)

    with ThreadPoolExecutor(options.jobs) as pool:
        failed = sum(pool.map(run, batches))
    print(f"{len(pairs) - failed} passed, {failed} failed")
    return int(failed > 0 or not pairs)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2])
    else:
        sys.exit(main())
