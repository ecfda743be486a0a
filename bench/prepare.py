#!/usr/bin/env python3
"""Rewrite the benchmark kernels into a folder that needs only Python, a driver and, for CUDA, nvcc.

Copy the folder to the machine with the GPU and run its measure.py there.

A benchmark is SUITE/NAME/original.cl, timed with every other *.cl beside it, or SUITE/NAME.launch.
Besides the `// launch:` and `// flags:` lines that clcompare.py reads, these may have:

    // file: deb:PACKAGE PATH       the source, in the corpus; a bare PATH is within bench/
    // kernel: NAME                 a kernel to build but not run, for its stack frame
    // variant NAME: OPTIONS        one more column, from `unspill fix OPTIONS`

cuda/NAME.cu is workloads/NAME as a CUDA program, and is timed with that workload's launch. It may have:

    // symbol: NAME=K               argument K of the launch goes to that __constant__ variable
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from report import CUDA_SUITE, CUDA_TWINS, SUITES

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
TOOLS = (BENCH / "measure.py", BENCH / "report.py", BENCH / "cuda_device.py", ROOT / "test/support/clcompare.py")


@dataclass
class Benchmark:
    suite: str
    name: str
    description: Path
    source: Path
    flags: str


def directives(path: Path, key: str) -> list[str]:
    return [line.strip() for line in re.findall(rf"// {key}(.*)", path.read_text("latin-1"))]


def find_benchmarks(corpus: Path) -> Iterator[Benchmark]:
    for suite in SUITES:
        for path in sorted([*BENCH.glob(f"{suite}/*/original.cl"), *BENCH.glob(f"{suite}/*.launch")]):
            name, source = path.parent.name, path
            if path.suffix == ".launch":
                *package, file = directives(path, "file:")[0].split()
                name = path.stem
                source = corpus / package[0].partition(":")[2] / file if package else BENCH / file
            builds = directives(path, "flags:") or [""]
            for flags in builds:
                suffix = "-" + re.sub(r"\W", "_", flags.rpartition("=")[2]) if builds[1:] else ""
                yield Benchmark(suite, name + suffix, path, source, flags)


def find_cuda_benchmarks() -> Iterator[Benchmark]:
    for path in sorted(BENCH.glob(f"{CUDA_SUITE}/*.cu")):
        yield Benchmark(CUDA_SUITE, path.stem, BENCH / CUDA_TWINS / path.stem / "original.cl", path, "")


def variants_of(benchmark: Benchmark) -> dict[str, list[str]]:
    """The options of `unspill fix` for each column. `unspill` is the default plus the launch size."""
    if benchmark.suite == CUDA_SUITE:  # whose programs state the size themselves
        return {"unspill": [], "force": ["--force"]}
    sizes = {re.search(r"local=(\S+)", line)[1] for line in directives(benchmark.description, "launch:")}
    size = ["--work-group-size", *sizes] if len(sizes) == 1 and "none" not in sizes else []
    variants = {"unspill": size}
    if benchmark.suite in ("workloads", "unseen"):
        variants |= {"no-size": [], "nvidia": ["--target", "nvidia", *size]}
    if benchmark.suite == "frames":
        variants["force"] = ["--force"]
    for line in directives(benchmark.description, "variant "):
        name, _, options = line.partition(":")
        variants[name] = shlex.split(options)
    return variants


def copy_headers(source: Path, folder: Path) -> None:
    for name in re.findall(r'#\s*include\s*"([^"]+)"', source.read_text("latin-1")):
        if (source.parent / name).exists() and not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.parent / name, folder / name)
            copy_headers(source.parent / name, folder)


def prepare(benchmark: Benchmark, unspill: Path, output: Path) -> bool:
    """Returns whether unspill ran without error."""
    folder = output / benchmark.suite / benchmark.name
    folder.mkdir(parents=True)
    is_cuda = benchmark.suite == CUDA_SUITE
    suffix = ".cu" if is_cuda else ".cl"
    shutil.copyfile(benchmark.source, folder / f"original{suffix}")
    if benchmark.description == benchmark.source:
        for path in benchmark.source.parent.glob("*.cl"):
            shutil.copyfile(path, folder / path.name)
    copy_headers(benchmark.source, folder if is_cuda else folder / "include")
    (folder / "benchmark.json").write_text(json.dumps({
        "flags": benchmark.flags,
        "launches": directives(benchmark.description, "launch:"),
        "kernels": directives(benchmark.description, "kernel:")}))

    succeeded = True
    for name, options in variants_of(benchmark).items():
        target = folder / f"{name}{suffix}"
        shutil.copyfile(benchmark.source, target)
        if not is_cuda:
            flags = [] if "--" in options else ["--", *benchmark.flags.split()]
            options = [*options, *flags, f"-I{folder / 'include'}"]
        done = subprocess.run([unspill, "fix", target, *options], capture_output=True, text=True, errors="replace")
        if done.returncode:
            print(f"{target}: unspill exited with {done.returncode}\n{done.stderr}", file=sys.stderr)
            target.unlink()
            succeeded = False
    return succeeded


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="made afresh")
    parser.add_argument("patterns", nargs="*", help="only benchmarks whose SUITE/NAME contains one")
    parser.add_argument("--unspill", type=Path, default=ROOT / "build/bin/unspill")
    parser.add_argument("--corpus", type=Path, default=ROOT / "corpus", help="unpacked Debian packages")
    options = parser.parse_args()
    output = options.folder.resolve()
    if not options.unspill.exists():
        parser.error(f"{options.unspill} is not built")
    chosen = [benchmark for benchmark in (*find_benchmarks(options.corpus), *find_cuda_benchmarks())
              if any(part in f"{benchmark.suite}/{benchmark.name}" for part in options.patterns or [""])]
    present = [benchmark for benchmark in chosen if benchmark.source.exists()]
    if len(present) < len(chosen):
        print(f"leaving out {len(chosen) - len(present)} benchmarks whose packages are not in "
              f"{options.corpus}", file=sys.stderr)
    if not present:
        parser.error("no benchmark matches")

    marker = output / ".prepared"
    if marker.exists():
        shutil.rmtree(output)
    elif output.exists() and any(output.iterdir()):
        parser.error(f"{output} holds files that this command did not make")
    output.mkdir(parents=True, exist_ok=True)
    marker.touch()
    for tool in TOOLS:
        shutil.copy(tool, output)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        succeeded = list(pool.map(lambda one: prepare(one, options.unspill.resolve(), output), present))
    print(f"prepared {len(present)} benchmarks; time them with {output / 'measure.py'}")
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
