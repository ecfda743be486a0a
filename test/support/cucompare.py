#!/usr/bin/env python3
"""Build and run CUDA programs; compare what they print with what the first one prints.

    cucompare.py [--gpu] ORIGINAL.cu [REWRITTEN.cu ...]

It shares no code with the product. By default it needs only Clang, and runs on the CPU. There it also
fails on undefined behaviour, a data race in shared memory, a divergent barrier, and a launch beyond
its __launch_bounds__ or 48 KB of shared memory. Only --gpu, which builds with nvcc, sees a launch
that has too few registers.

Each `// flags:` line of ORIGINAL.cu is one build. Exit status: 0 all match, 1 otherwise.
"""
import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import cuda_on_cpu
from cuda_on_cpu import Build, Result, execute, first_difference, first_error

Pair = tuple[Path, Path]  # an original and its rewrite
DIFFERENT = "different results"
SECONDS_ON_GPU = 120


def builds_of(program: Path) -> list[str]:
    return list(dict.fromkeys(map(str.strip, re.findall(r"// flags:(.*)", program.read_text("latin-1"))))) or [""]


def run_on_gpu(build: Build) -> Result:
    with tempfile.TemporaryDirectory() as work:
        done = execute("nvcc", "-arch=native", "-w", *build.flags, build.path, "-o", f"{work}/program")
        if done.returncode:
            return Result(failure=f"build failed: {first_error(done.stderr)}")
        try:
            done = execute(f"{work}/program", timeout=SECONDS_ON_GPU)
        except subprocess.TimeoutExpired:
            return Result(failure="it does not end")
    return Result(done.stdout, f"status {done.returncode}: {first_error(done.stderr)}" if done.returncode else "")


def failure_of(original: Result, rewritten: Result) -> str:
    if original.failure or not original.output:
        return f"original: {original.failure or 'it prints nothing'}"
    if rewritten.failure:
        return f"rewritten: {rewritten.failure}"
    difference = first_difference(original.output, rewritten.output)
    return difference and f"{DIFFERENT}: {difference}"


def compare(pairs: list[Pair], on_gpu: bool = False) -> list[str]:
    """For each pair, what is wrong with it in the first build that fails, or nothing."""
    def comparisons(original: Path, rewritten: Path) -> list[list[Build]]:
        # A rewrite may need the headers beside its original.
        beside = [f"-I{original.parent}"] * any(
            not (rewritten.parent / name).exists()
            for name in re.findall(r'#\s*include\s*"(.*)"', rewritten.read_text("latin-1")))
        has_host_pass = not on_gpu and any(Build(path).tests_the_side() for path in (original, rewritten))
        return [[Build(path, (*shlex.split(flags), *beside), is_host_pass) for path in (original, rewritten)]
                for flags in builds_of(original) for is_host_pass in (False, True)[:1 + has_host_pass]]

    planned = [comparisons(*pair) for pair in pairs]
    builds = [build for plan in planned for both in plan for build in both]
    results = {build: run_on_gpu(build) for build in set(builds)} if on_gpu else cuda_on_cpu.run(builds)
    return [next((f"{failure} in {old.path.name} with {' '.join(old.flags) or 'no options'}"
                  + " on the host" * old.is_host_pass
                  for old, new in plan if (failure := failure_of(results[old], results[new]))), "")
            for plan in planned]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("original", type=Path)
    parser.add_argument("rewritten", nargs="*", type=Path)
    options = parser.parse_args()
    paths = options.rewritten or [options.original]
    failures = compare([(options.original, path) for path in paths], options.gpu)
    for path, failure in zip(paths, failures):
        print(f"FAIL  {path}: {failure}" if failure else f"ok    {path}")
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())
