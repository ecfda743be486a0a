"""What the sweeps share: writing generated kernels into a folder that measure.py can time."""
import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import prepare  # noqa: E402


def busy(steps: int) -> str:
    """Arithmetic on `x` that no compiler can shorten."""
    return f"for (int w = 0; w < {steps}; w++) x = (x ^ (x >> 7)) * 0x9e3779b1u;" if steps else ""


def main(description: str | None, kernels: Iterable[tuple[str, str]]) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="must not exist")
    parser.add_argument("--unspill", type=Path, default=prepare.ROOT / "build/bin/unspill")
    options = parser.parse_args()
    output = options.folder.resolve()
    if output.exists():
        parser.error(f"{output} exists")
    output.mkdir(parents=True)
    for tool in prepare.TOOLS:
        shutil.copy(tool, output)
    succeeded = True
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "original.cl")
        for name, text in kernels:
            path.write_text(text)
            benchmark = prepare.Benchmark("checks", name, path, path, "")
            succeeded &= prepare.prepare(benchmark, options.unspill.resolve(), output)
    return 0 if succeeded else 1
