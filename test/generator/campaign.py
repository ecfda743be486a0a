#!/usr/bin/env python3
"""Rewrite generated kernels, compare them with their originals, and shrink what fails.

Failures are sorted by kind, and the shortest kernels of each kind are shrunk into FOLDER/failures.
A pair of texts that has passed on a device in FOLDER is not run there again.
"""
import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from compare import DEVICES, PASSED, compare, rewritten
from kernels import KNOWN_BUILD, Kernel, generate
from parts import shrink

ROOT = Path(__file__).resolve().parents[2]
BATCH = 100


@dataclass
class Outcome:
    rules: set[str] = field(default_factory=set)  # those that fired
    passed_on: list[str] = field(default_factory=list)
    failure: str = ""

    def kind(self) -> str:
        """The failure without what is particular to one kernel."""
        words = re.sub(r"\S+\.cl\S*|'[^']*'|\w*\d\w*", "", self.failure)
        return " ".join(re.findall(r"[A-Za-z-]+", words.partition("argument")[0])[:9])


@dataclass
class Campaign:
    unspill: Path
    folder: Path

    def invoke(self, command: str, outcomes: dict[Path, Outcome], rules: Path) -> dict[Path, list[dict]]:
        """Returns the fixable findings by file, and notes errors and crashes in `outcomes`."""
        fixable: dict[Path, list[dict]] = defaultdict(list)
        if not outcomes:
            return fixable
        done = subprocess.run(
            [self.unspill, command, "-j1", "--format=json", "--rules", rules, *outcomes, "--",
             *KNOWN_BUILD.split()], capture_output=True, text=True, errors="replace")
        if not done.stdout:
            raise RuntimeError(f"unspill ended with status {done.returncode}: {done.stderr}")
        report = json.loads(done.stdout)
        for error in reversed(report["errors"]):
            if Path(error["path"]).resolve() not in outcomes:
                raise RuntimeError(f"{error['path']}: {error['message']}")
            outcomes[Path(error["path"]).resolve()].failure = f"unspill {command}: {error['message']}"
        for finding in report["findings"]:
            if finding["status"] != "refused":
                fixable[Path(finding["path"]).resolve()].append(finding)
        return fixable

    def judge(self, kernels: dict[str, Kernel], folder: Path, devices: list[str]) -> dict[str, Outcome]:
        folder.mkdir(parents=True, exist_ok=True)
        originals = {folder / f"{name}.cl": Outcome() for name in kernels}
        outputs = {rewritten(path): outcome for path, outcome in originals.items()}
        for path, kernel in zip(originals, kernels.values()):
            for copy in (path, rewritten(path)):
                copy.write_bytes(kernel.text().encode())
        rules = folder / "rules.yaml"
        rules.write_text(json.dumps({"overrides": [
            {"files": [path.name]} | kernel.settings for path, kernel in zip(outputs, kernels.values())]}))

        for path, findings in self.invoke("fix", outputs, rules).items():
            outputs[path].rules = {finding["rule"] for finding in findings}
        changed = {path: outcome for path, outcome in outputs.items() if outcome.rules and not outcome.failure}
        for path, findings in self.invoke("check", changed, rules).items():
            outputs[path].failure = f"no fixed point: {findings[0]['rule']}: {findings[0]['message']}"
        for path, outcome in originals.items():
            if rewritten(path).read_bytes() == path.read_bytes():
                rewritten(path).unlink()

        for device in devices:
            marks = {path: self.mark(device, path) for path, outcome in originals.items()
                     if rewritten(path).exists() and not outcome.failure}
            for path, verdict in compare(device, [path for path in marks if not marks[path].exists()]):
                if verdict == PASSED:
                    marks[path].touch()
                else:
                    originals[path].failure = f"{device}: {verdict}"
            for path in marks:
                originals[path].passed_on += [device] * (not originals[path].failure)
        return dict(zip(kernels, originals.values()))

    def mark(self, device: str, original: Path) -> Path:
        texts = original.read_bytes() + rewritten(original).read_bytes()
        (self.folder / "passes").mkdir(exist_ok=True)
        return self.folder / "passes" / f"{device}-{hashlib.sha1(texts).hexdigest()}"

    def shrunk(self, seed: int, outcome: Outcome) -> str:
        """Leaves the smallest kernel that fails in the same way, and returns a line about it."""
        kernel, folder = generate(seed), self.folder / "failures" / str(seed)
        devices = [device for device in DEVICES if outcome.failure.startswith(device)]

        def attempt() -> Outcome:
            return self.judge({"kernel": kernel}, folder, devices)["kernel"]

        def still_fails() -> bool:
            return attempt().kind() == outcome.kind() and "// launch:" in kernel.text()

        shrink(kernel.root, still_fails)
        for key in list(kernel.settings):
            value = kernel.settings.pop(key)
            if not still_fails():
                kernel.settings[key] = value
        final = attempt()
        return f"{folder / 'kernel.cl'} [{','.join(sorted(final.rules))}] {final.failure}"


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end) if end else int(first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", type=seed_range, help="SEED, or FIRST:END")
    parser.add_argument("--devices", nargs="*", choices=DEVICES, default=["oclgrind", "pocl"])
    parser.add_argument("--unspill", type=Path, default=ROOT / "build/bin/unspill")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/generated")
    parser.add_argument("--shrink", type=int, default=1, help="kernels of each kind to shrink")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    campaign = Campaign(options.unspill.resolve(), options.folder.resolve())
    for stale in ("kernels", "failures"):
        shutil.rmtree(campaign.folder / stale, ignore_errors=True)

    def run(seeds: range) -> dict[str, Outcome]:
        outcomes = campaign.judge({str(seed): generate(seed) for seed in seeds},
                                  campaign.folder / "kernels" / str(seeds[0]), options.devices)
        for seed, outcome in outcomes.items():
            if outcome.failure:
                print(f"seed {seed} [{','.join(sorted(outcome.rules))}] {outcome.failure[:200]}", flush=True)
        return outcomes

    with ThreadPoolExecutor(options.jobs) as pool:
        batches = pool.map(run, (options.seeds[at:at + BATCH] for at in range(0, len(options.seeds), BATCH)))
        outcomes = {int(seed): outcome for batch in batches for seed, outcome in batch.items()}
        changed = sum(bool(outcome.rules) for outcome in outcomes.values())
        print(f"{len(outcomes)} kernels, {changed} rewritten")
        for label, key in (("rewritten by", "rules"), ("matched on", "passed_on")):
            counts = Counter(name for outcome in outcomes.values() for name in getattr(outcome, key))
            print(f"{label}:", ", ".join(f"{name} {count}" for name, count in counts.most_common()))

        kinds: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for seed, outcome in outcomes.items():
            if outcome.failure:
                kinds[outcome.kind(), *sorted(outcome.rules)].append(seed)
        for kind, seeds in kinds.items():
            print(f"{len(seeds)} of the kind: {' / '.join(kind)}", flush=True)
            seeds.sort(key=lambda seed: len(generate(seed).text()))
            for line in pool.map(lambda seed: campaign.shrunk(seed, outcomes[seed]), seeds[:options.shrink]):
                print("   ", line, flush=True)

    failed = sum(map(len, kinds.values()))
    print(f"{len(outcomes) - failed} passed, {failed} failed")
    if not changed:
        print("no rule fired, so nothing was tested")
    return int(failed > 0 or not changed)


if __name__ == "__main__":
    sys.exit(main())
