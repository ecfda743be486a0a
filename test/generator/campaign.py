#!/usr/bin/env python3
"""Rewrite generated kernels, compare them with their originals, and shrink what fails.

Failures are sorted by symptom and by the kinds of hazard that their kernels hold, and the shortest
kernels of each sort are shrunk into FOLDER/failures. A pair of texts that has passed on a device in
FOLDER is not run there again. An OpenCL seed is one kernel, and a CUDA seed is a program of ten.
"""
import argparse
import json
import os
import shutil
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from compare import DEVICES
from kernels import ALL_BUILDS_LISTED
from languages import LANGUAGES, Language
from trial import Outcome, Trial

ROOT = Path(__file__).resolve().parents[2]
BATCH = 100  # kernels
NO_HAZARD = "(none)"


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end) if end else int(first) + 1)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", type=seed_range, nargs="+", help="SEED, or FIRST:END")
    parser.add_argument("--language", choices=LANGUAGES, default="opencl")
    parser.add_argument("--kinds", nargs="+", default=[], metavar="KIND", help="only the seeds that hold one of these")
    parser.add_argument("--devices", nargs="*", choices=DEVICES, help="default: those of the language, but no GPU")
    parser.add_argument("--pocl-barriers", type=int, default=8, metavar="N",
                        help="PoCL skips a rewrite with more barriers, which it can take minutes to compile")
    parser.add_argument("--unspill", type=Path, default=ROOT / "build/bin/unspill")
    parser.add_argument(f"--without-{ALL_BUILDS_LISTED}", action="store_true",
                        help="leave that setting out, for an unspill that does not know it")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/generated")
    parser.add_argument("--resume", action="store_true",
                        help="keep the outcomes that FOLDER has, and run the other seeds")
    parser.add_argument("--shrink", type=int, default=1, help="kernels of each sort to shrink")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    language = LANGUAGES[options.language]
    if options.devices is None:
        options.devices = list(language.devices)
    for given, known in ((options.kinds, language.kinds), (options.devices, (*language.devices, "gpu"))):
        if unknown := set(given) - set(known):
            parser.error(f"{options.language} has no '{min(unknown)}'; choose from {', '.join(known)}")
    return options


def recorded(journal: Path) -> dict[int, Outcome]:
    """Each line is a batch. One that lacks its newline was cut short."""
    lines = journal.read_text().splitlines(keepends=True) if journal.exists() else []
    whole = [line for line in lines if line.endswith("\n")]
    journal.write_text("".join(whole))
    return {int(seed): Outcome(**fields) for line in whole for seed, fields in json.loads(line).items()}


def print_summary(outcomes: list[Outcome], language: Language) -> None:
    print(f"{'kind':22}   seeds rewritten failed")
    for kind in (NO_HAZARD, *sorted(language.kinds)):
        if holders := [outcome for outcome in outcomes if kind in (outcome.kinds or [NO_HAZARD])]:
            print(f"{kind:22} {len(holders):7} {sum(bool(each.rules) for each in holders):9} "
                  f"{sum(bool(each.failure) for each in holders):6}")
    print(f"{len(outcomes)} seeds, {sum(bool(outcome.rules) for outcome in outcomes)} rewritten; "
          f"{len(outcomes) * language.kernels_per_seed} kernels, "
          f"{sum(outcome.functions for outcome in outcomes)} functions rewritten")
    for label, key in (("rewritten by", "rules"), ("matched on", "passed_on")):
        counts = Counter(name for outcome in outcomes for name in getattr(outcome, key))
        print(f"{label}:", ", ".join(f"{name} {count}" for name, count in counts.most_common()), flush=True)


def sorted_failures(outcomes: dict[int, Outcome], language: Language) -> dict[tuple[str, str], list[int]]:
    """Seeds by symptom and kind, the simplest first. Of a seed's kinds, the one that fails most often counts."""
    failures = {seed: outcome for seed, outcome in outcomes.items() if outcome.failure}
    held = Counter(kind for outcome in outcomes.values() for kind in outcome.kinds or [NO_HAZARD])
    failed = Counter(kind for outcome in failures.values() for kind in outcome.kinds)
    sorts: dict[tuple[str, str], list[int]] = defaultdict(list)
    for seed in sorted(failures, key=lambda seed: (len(failures[seed].kinds), len(str(language.generate(seed))))):
        kind = max(failures[seed].kinds or [NO_HAZARD], key=lambda kind: failed[kind] / held[kind])
        sorts[failures[seed].symptom(), kind].append(seed)
    return dict(sorted(sorts.items()))


def main() -> int:
    options = parse_options()
    language = LANGUAGES[options.language]
    trial = Trial(language, options.unspill.resolve(), options.folder.resolve(),
                  not options.without_all_builds_listed, options.pocl_barriers)
    journal = trial.folder / "outcomes.jsonl"
    trial.folder.mkdir(parents=True, exist_ok=True)
    if not options.resume:
        journal.unlink(missing_ok=True)
        for stale in ("kernels", "failures"):
            shutil.rmtree(trial.folder / stale, ignore_errors=True)
    seeds = {seed for span in options.seeds for seed in span
             if not options.kinds or set(options.kinds) & set(language.kinds_of(seed))}
    outcomes = {seed: outcome for seed, outcome in recorded(journal).items() if seed in seeds}
    pending, start = sorted(seeds - outcomes.keys()), time.monotonic()
    size = BATCH // language.kernels_per_seed
    batches = [pending[at:at + size] for at in range(0, len(pending), size)]

    with ThreadPoolExecutor(options.jobs) as pool, journal.open("a") as record:
        for batch in pool.map(lambda batch: trial.run(batch, options.devices), batches):
            print(json.dumps({seed: asdict(outcome) for seed, outcome in batch.items()}), file=record, flush=True)
            outcomes |= batch
            for seed, outcome in batch.items():
                if outcome.failure:
                    print(f"seed {seed} {outcome}")
            rate = 60 * (len(outcomes) - len(seeds) + len(pending)) / (time.monotonic() - start)
            print(f"up to seed {max(batch)}: {len(outcomes)} of {len(seeds)} done, {rate:.0f} a minute", flush=True)
        print_summary(list(outcomes.values()), language)

        for (symptom, kind), failing in sorted_failures(outcomes, language).items():
            print(f"{len(failing)} with {kind}: {symptom}: seeds {' '.join(map(str, failing[:8]))}", flush=True)
            for folder, outcome in pool.map(lambda seed: trial.shrunk(seed, outcomes[seed], options.devices),
                                            failing[:options.shrink]):
                print(f"    {folder} {outcome}", flush=True)

    failed = sum(bool(outcome.failure) for outcome in outcomes.values())
    changed = any(outcome.rules for outcome in outcomes.values())
    print(f"{len(outcomes) - failed} passed, {failed} failed")
    if not changed:
        print("no rule fired, so nothing was tested")
    return int(failed > 0 or not changed)


if __name__ == "__main__":
    sys.exit(main())
