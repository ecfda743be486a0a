#!/usr/bin/env python3
"""Compare what unspill decides for each benchmark and hazard kernel with what is pinned here.

A decision is a finding's rule, its verdict and what is done, or the reason for leaving it. The
model's estimate of the gain and quoted code are left out. After a change that is meant, time the
kernels whose decisions changed on a GPU, and then pass --accept.
"""
import argparse
import difflib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.insert(0, str(ROOT / "bench"))
from prepare import directives, find_benchmarks, variants_of  # noqa: E402


@dataclass
class Run:
    title: str
    source: Path
    options: list[str]


def with_flags(options: list[str], flags: str) -> list[str]:
    return options if "--" in options else [*options, "--", *flags.split()]


def benchmark_runs(corpus: Path) -> Iterator[Run]:
    for benchmark in find_benchmarks(corpus):
        for name, options in variants_of(benchmark).items():
            yield Run(f"{benchmark.suite}/{benchmark.name} ({name})", benchmark.source,
                      with_flags(options, benchmark.flags))


def hazard_runs() -> Iterator[Run]:
    for path in sorted(ROOT.glob("test/cases/*/*.cl")):
        flags = next(iter(directives(path, "flags:")), "")
        for name, options in (("default", []), ("force", ["--force"])):
            yield Run(f"{path.parent.name}/{path.stem} ({name})", path, with_flags(options, flags))
    for path in sorted([*ROOT.glob("test/faults/kernels/*.cl"), *ROOT.glob("test/faults/kernels/not_runnable/*.cl")]):
        for options in directives(path, "unspill:"):
            if not options.startswith("("):
                yield Run(f"faults/{path.stem}", path, shlex.split(options))


def decisions_of(unspill: Path, run: Run) -> list[str]:
    done = subprocess.run([unspill, "check", "--format", "json", run.source, *run.options],
                          capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, 1):
        return [f"{run.title}\n", f"  exit status {done.returncode}: {done.stderr.splitlines()[0]}\n"]
    lines = [f"{run.title}\n"]
    for finding in json.loads(done.stdout)["findings"]:
        notes = [note["message"] for note in finding["notes"]]
        reasons = [note for note in notes if note.startswith("left alone: ")]
        said = re.sub(r"; the model expects .*|, [\d.]+x at best", "", (reasons or notes or [""])[-1])
        said = re.sub(r"(?<= )'(?!\w+')[^']*'", "'...'", said)
        lines.append(f"  {finding['line']} {finding['rule']} {finding['status']}: {said}".rstrip() + "\n")
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", choices=("benchmarks", "hazards"))
    parser.add_argument("--unspill", type=Path, default=ROOT / "build/bin/unspill")
    parser.add_argument("--corpus", type=Path, default=ROOT / "corpus", help="unpacked Debian packages")
    parser.add_argument("--accept", action="store_true", help="pin what is decided now")
    options = parser.parse_args()

    runs = benchmark_runs(options.corpus) if options.set == "benchmarks" else hazard_runs()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        now = sum(pool.map(lambda run: decisions_of(options.unspill, run), runs), [])
    pinned = HERE / f"{options.set}.txt"
    if options.accept:
        pinned.write_text("".join(now))
    difference = "".join(difflib.unified_diff(pinned.read_text().splitlines(True), now, "pinned", "now"))
    print(difference, end="")
    return 1 if difference else 0


if __name__ == "__main__":
    sys.exit(main())
