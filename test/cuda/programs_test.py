#!/usr/bin/env python3
"""Fix CUDA programs, by default and with --force, and judge what comes out.

Each output must be a fixed point, and print on the CPU what its original prints. Where nvcc is
installed it must also compile, and after --force no kernel of an `// expect: rewrite` program may
have a stack frame.
"""
import argparse
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))
from cucompare import builds_of, compare  # noqa: E402
from cuda_on_cpu import execute, first_error  # noqa: E402

MODES = {"default": [], "force": ["--force"]}


def fix_twice(unspill: Path, program: Path, options: list[str], flags: list[str]) -> str:
    """Returns what went wrong, if anything."""
    def read_all() -> list[bytes]:
        return [path.read_bytes() for path in sorted(program.parent.iterdir())]

    for _ in range(2):
        before = read_all()
        done = execute(unspill, "fix", program, *options, *(["--", *flags] if flags else []))
        if done.returncode:
            return f"unspill exited with {done.returncode}: {done.stdout}{done.stderr}"
        if read_all() == before:
            return ""
    return f"a second run changes it again: {done.stdout}"


def check_with_nvcc(program: Path, flags: list[str], must_have_no_frame: bool) -> str:
    done = execute("nvcc", "-arch=sm_90", "-c", "-Xptxas=-v", *flags, program, "-o", program.with_suffix(".o"))
    if done.returncode:
        return f"nvcc fails: {first_error(done.stdout + done.stderr)}"
    frames = re.findall(r"Function properties for (\S+)\s+(\d+) bytes stack frame", done.stdout + done.stderr)
    left = [f"{name} has a stack frame of {size} bytes" for name, size in frames if int(size)]
    return ("; ".join(left) if frames else "nvcc reports no kernel") if must_have_no_frame else ""


def failures_of(unspill: Path, original: Path, work: Path) -> Iterator[tuple[str, str]]:
    """Each mode with what went wrong in it. unspill is told of the first build only."""
    flags, fixed = shlex.split(builds_of(original)[0]), {}
    for mode, options in MODES.items():
        (work / mode).mkdir()
        for path in (original, *original.parent.glob("*.h"), *original.parent.glob("*.cuh")):
            shutil.copyfile(path, work / mode / path.name)
        if failure := fix_twice(unspill, work / mode / original.name, options, flags):
            yield mode, failure
        else:
            fixed[mode] = work / mode / original.name
    yield from zip(fixed, compare([(original, program) for program in fixed.values()]))

    compiled = {original.read_bytes()}
    for mode, program in reversed(fixed.items()) if shutil.which("nvcc") else ():
        must_have_no_frame = mode == "force" and b"// expect: rewrite" in original.read_bytes()
        if must_have_no_frame or program.read_bytes() not in compiled:
            yield mode, check_with_nvcc(program, flags, must_have_no_frame)
        compiled.add(program.read_bytes())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="default: those in programs/")
    parser.add_argument("--unspill", type=Path, default=HERE.parents[1] / "build/bin/unspill")
    options, failed = parser.parse_args(), False
    for program in options.programs or sorted(HERE.glob("programs/*.cu")):
        with tempfile.TemporaryDirectory() as work:
            failures = [f"FAIL  {program.name}, {mode}: {failure}"
                        for mode, failure in failures_of(options.unspill, program, Path(work)) if failure]
        print("\n".join(failures) or f"ok    {program.name}", flush=True)
        failed |= bool(failures)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
