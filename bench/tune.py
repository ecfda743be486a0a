#!/usr/bin/env python3
"""Add a column `tuned` to a folder that prepare.py made, by running `unspill tune` on this GPU.

Each benchmark is tuned for `--target nvidia`, with its launch size stated. Then run the folder's
measure.py, which times the result with code that the product does not share.
"""
import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def rules_for(launches: list[str]) -> dict[str, object]:
    """The rules file that states these `// launch:` lines."""
    entries: list[dict[str, str]] = []
    for line in launches:
        head, _, arguments = line.partition(":")
        kernel, *fields = head.split()
        sizes = dict(field.split("=") for field in fields if not field.endswith("=none"))
        entries.append({"kernel": kernel, "arguments": arguments, **sizes})
    sizes = {entry.get("local") for entry in entries}
    return {"extends": "nvidia", "launches": entries,
            "work-group-size": sizes.pop() if len(sizes) == 1 else None}


def tune(folder: Path, unspill: Path) -> bool:
    """Returns whether unspill ran without error."""
    spec = json.loads((folder / "benchmark.json").read_text())
    if not spec["launches"] or not (folder / "original.cl").exists():
        return True
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copyfile(folder / "original.cl", Path(scratch, "k.cl"))
        Path(scratch, ".unspill.yaml").write_text(json.dumps(rules_for(spec["launches"])))

        def run(*words: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                [unspill, *words, "k.cl", "--", *spec["flags"].split(), f"-I{folder / 'include'}"],
                cwd=scratch, capture_output=True, text=True, errors="replace")

        start = time.monotonic()
        tuned = run("tune")
        seconds = time.monotonic() - start
        fixed = run("fix", "--quiet")
        print(f"{folder.name}: {seconds:.1f} s\n{tuned.stdout}{tuned.stderr}{fixed.stderr}", flush=True)
        shutil.copyfile(Path(scratch, "k.cl"), folder / "tuned.cl")
    return tuned.returncode == 0 and fixed.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--unspill", type=Path, default=Path(__file__).parent / "../build/bin/unspill")
    parser.add_argument("--jobs", type=int, default=1, help="benchmarks that share the GPU at once")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.folder.resolve().glob("*/*/benchmark.json"))
    if not folders:
        parser.error(f"{options.folder} holds no prepared benchmark")
    with ThreadPoolExecutor(options.jobs) as pool:
        succeeded = list(pool.map(lambda folder: tune(folder, options.unspill.resolve()), folders))
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
