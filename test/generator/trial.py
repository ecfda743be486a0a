"""Puts kernels through unspill and the devices, and shrinks one that fails."""
import hashlib
import json
import re
import shutil
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compare import JUDGE_SOURCE, ORIGINAL, PASSED, REWRITTEN, Judge
from kernels import ALL_BUILDS_LISTED, Kernel
from languages import Language
from parts import shrink


@dataclass
class Outcome:
    kinds: list[str]  # the hazards that the kernel holds
    rules: list[str] = field(default_factory=list)  # those that fired
    passed_on: list[str] = field(default_factory=list)
    failure: str = ""
    functions: int = 0  # the kernels and helpers in which a rule fired

    def symptom(self) -> str:
        """The failure without what is particular to one kernel."""
        general = re.split(r"argument|prints '|\[-W| in \w+\.c[lu] with ", self.failure)[0]
        words = re.sub(r"\S+\.(cl|cu|h)\b\S*|'[^']*'|\w*\d\w*", "", general)
        return " ".join(re.findall(r"[A-Za-z-]+", words)[:9])

    def __str__(self) -> str:
        return f"({' '.join(self.kinds)}) [{','.join(self.rules)}] {self.failure[:300]}"


def contents(folder: Path) -> list[tuple[str, bytes]]:
    return [(path.name, path.read_bytes()) for path in sorted(folder.iterdir())]


@dataclass(frozen=True)
class Trial:
    language: Language
    unspill: Path
    folder: Path
    knows_all_builds_listed: bool
    pocl_barriers: int  # PoCL's time to compile grows exponentially with a row of conditional barriers

    def kernel(self, seed: int) -> Kernel:
        kernel = self.language.generate(seed)
        if not self.knows_all_builds_listed:
            kernel.settings.pop(ALL_BUILDS_LISTED, None)
        return kernel

    def invoke(self, command: str, outcomes: dict[str, Outcome], folder: Path) -> dict[str, list[dict[str, Any]]]:
        """Returns the fixable findings by kernel, and notes errors and crashes in `outcomes`."""
        fixable: dict[str, list[dict[str, Any]]] = defaultdict(list)
        if not outcomes:
            return fixable
        done = subprocess.run(
            [self.unspill, command, "-j1", "--format=json", "--rules", "rules.yaml",
             *(f"{name}/{REWRITTEN}" for name in outcomes)],
            cwd=folder, capture_output=True, text=True, errors="replace")
        if not done.stdout:
            raise RuntimeError(f"unspill ended with status {done.returncode}: {done.stderr}")

        def owner(message: dict[str, Any]) -> str:
            name = (folder / message["path"]).parent.parent.name
            if name not in outcomes:
                raise RuntimeError(f"{message['path']}: {message['message']}")
            return name

        report = json.loads(done.stdout)
        for error in reversed(report["errors"]):
            outcomes[owner(error)].failure = f"unspill {command}: {error['message']}"
        for finding in report["findings"]:
            if finding["status"] != "refused":
                fixable[owner(finding)].append(finding)
        return fixable

    def rewrite(self, kernels: dict[str, Kernel], folder: Path, twice: bool = True) -> dict[str, Outcome]:
        """Leaves FOLDER/NAME/original, and beside it `rewritten` if that differs."""
        for name, kernel in kernels.items():
            texts = kernel.texts()
            for role in (ORIGINAL, REWRITTEN):
                shutil.rmtree(folder / name / role, ignore_errors=True)
                (folder / name / role).mkdir(parents=True)
                for file, text in texts.items():
                    (folder / name / role / file).write_bytes(text.encode())
        (folder / "rules.yaml").write_text(json.dumps({
            "programs": [{"files": f"{name}/*/*{self.language.suffix}", "builds": kernel.listed_builds()}
                         for name, kernel in kernels.items()],
            "overrides": [{"files": f"{name}/*/*"} | kernel.settings for name, kernel in kernels.items()]}, indent=1))

        outcomes = {name: Outcome(kernel.kinds()) for name, kernel in kernels.items()}
        for name, findings in self.invoke("fix", outcomes, folder).items():
            outcomes[name].rules = sorted({finding["rule"] for finding in findings})
            outcomes[name].functions = len({finding.get("function") for finding in findings})
        changed = {name: outcome for name, outcome in outcomes.items() if outcome.rules and not outcome.failure}
        for name, findings in self.invoke("check", changed if twice else {}, folder).items():
            outcomes[name].failure = f"no fixed point: {findings[0]['rule']}: {findings[0]['message']}"
        for name in kernels:
            if contents(folder / name / ORIGINAL) == contents(folder / name / REWRITTEN):
                shutil.rmtree(folder / name / REWRITTEN)
        return outcomes

    def compare(self, judge: Judge, pair: Path, outcome: Outcome) -> None:
        if outcome.failure or not (pair / REWRITTEN).exists():
            return
        barriers = sum(text.count(b"barrier(") for _, text in contents(pair / REWRITTEN))
        if judge.device_name == "pocl" and barriers > self.pocl_barriers:
            return
        texts = repr([contents(pair / role) for role in (ORIGINAL, REWRITTEN)])
        digest = hashlib.sha1(JUDGE_SOURCE + texts.encode()).hexdigest()
        mark = self.folder / "passes" / f"{judge.device_name}-{digest}"
        if mark.exists() or (verdict := judge.compare(pair)) == PASSED:
            mark.parent.mkdir(exist_ok=True)
            mark.touch()
            outcome.passed_on.append(judge.device_name)
        else:
            outcome.failure = f"{judge.device_name}: {verdict}"

    def run(self, seeds: list[int], devices: list[str]) -> dict[int, Outcome]:
        folder = self.folder / "kernels" / str(seeds[0])
        outcomes = self.rewrite({str(seed): self.kernel(seed) for seed in seeds}, folder)
        for device in devices:
            with Judge(device) as judge:
                for name, outcome in outcomes.items():
                    self.compare(judge, folder / name, outcome)
        return {int(name): outcome for name, outcome in outcomes.items()}

    def shrunk(self, seed: int, outcome: Outcome, devices: list[str]) -> tuple[Path, Outcome]:
        """Leaves the smallest kernel with the same symptom. It keeps only the hazards that the failure needs."""
        kernel, folder = self.kernel(seed), self.folder / "failures" / str(seed)
        with ExitStack() as stack:
            judges = [stack.enter_context(Judge(device)) for device in devices if outcome.failure.startswith(device)]

            def attempt() -> Outcome:
                result = self.rewrite({"shrunk": kernel}, folder, twice=not judges)["shrunk"]
                for judge in judges:
                    self.compare(judge, folder / "shrunk", result)
                return result

            def still_fails() -> bool:
                return self.language.launch_mark in str(kernel.root) and attempt().symptom() == outcome.symptom()

            shrink(kernel.root, still_fails)
            for key in list(kernel.settings):
                value = kernel.settings.pop(key)
                if not still_fails():
                    kernel.settings[key] = value
            return folder, attempt()
