#!/usr/bin/env python3
"""Compare each NAME.cl in a folder with its NAME.out.cl on a device. Needs only Python and OpenCL."""
import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TextIO

sys.path.append(str(Path(__file__).resolve().parent.parent / "support"))
import clcompare

DEVICES = ("oclgrind", "pocl", "gpu")
SECONDS_PER_KERNEL = 300
PASSED = "ok"


def rewritten(original: Path) -> Path:
    return original.with_suffix(".out.cl")


def verdict(device: clcompare.Device, original: Path, log: TextIO) -> str:
    text = original.read_text()
    launches = [clcompare.parse_launch(line) for line in re.findall(r"// launch:(.*)", text)]
    for flags in re.findall(r"// flags:(.*)", text):
        outputs = []
        for role, path in (("original", original), ("rewrite", rewritten(original))):
            try:
                program = device.build(str(path), f"-w {flags.strip()}")
                outputs.append([device.run(program, launch, 0)[0] for launch in launches])
                clcompare.cl.clReleaseProgram(program)
                if report := log.read().strip():
                    raise clcompare.Failure(report)
            except clcompare.Failure as failure:
                log.read()
                return f"{role}: {' '.join(str(failure).split())[:300]}"
        for expected, actual in zip(*outputs):
            if difference := clcompare.first_difference(expected, actual):
                return f"different results: {difference} with{flags}"
    return PASSED


def serve(device_name: str, originals: list[str]) -> None:
    """Prints one verdict a line. A fault in a kernel may end this process."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        if device_name == "oclgrind":
            clcompare.use_oclgrind(log.name)
            os.environ.update(OCLGRIND_NUM_THREADS="1")
        if device_name == "pocl":
            os.environ.update(OCL_ICD_VENDORS="pocl.icd", POCL_KERNEL_CACHE="0", POCL_MAX_PTHREAD_COUNT="1",
                              POCL_WORK_GROUP_SPECIALIZATION="0")
        device = clcompare.Device()
        for original in originals:
            signal.alarm(SECONDS_PER_KERNEL)
            result = verdict(device, Path(original), log)
            print(result, flush=True)
            if result != PASSED:
                return  # the device may be left in a bad state


def compare(device_name: str, originals: list[Path]) -> Iterator[tuple[Path, str]]:
    while originals:
        child = subprocess.run([sys.executable, __file__, "--serve", device_name, *originals],
                               capture_output=True, text=True, errors="replace")
        verdicts = child.stdout.splitlines()
        if child.returncode:
            verdicts.append(f"the device's process ended with status {child.returncode}: "
                            + " ".join(child.stderr.split())[-300:])
        yield from zip(originals, verdicts)
        originals = originals[len(verdicts):]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=DEVICES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--batch", type=int, default=200, help="kernels for each process")
    options = parser.parse_args()
    originals = sorted(path.with_name(path.name.replace(".out", "")) for path in options.folder.rglob("*.out.cl"))
    batches = [originals[at:at + options.batch] for at in range(0, len(originals), options.batch)]

    def run(batch: list[Path]) -> int:
        failures = [f"{path}: {result}" for path, result in compare(options.device, batch) if result != PASSED]
        print("\n".join([*failures, f"{len(batch) - len(failures)} of {len(batch)} match"]), flush=True)
        return len(failures)

    with ThreadPoolExecutor(options.jobs) as pool:
        failed = sum(pool.map(run, batches))
    print(f"{len(originals) - failed} passed, {failed} failed")
    return int(failed > 0 or not originals)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(main())
