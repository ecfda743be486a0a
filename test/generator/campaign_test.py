"""The campaign must be able to fail. Here it runs stand-ins for unspill that have faults."""
import json
import re
import subprocess
import sys
import tempfile
import unittest
from itertools import count
from pathlib import Path

import cuda_programs
from hazards import CUDA_KINDS, KINDS
from kernels import ALL_BUILDS_LISTED, generate, kinds_of

# Replaces OLD with NEW in the FILES of each kernel.
FAULTY_REWRITER = """
import json, pathlib, sys
findings = []
folders = [pathlib.Path(word) for word in sys.argv if word.endswith("/rewritten") and "fix" in sys.argv]
for path in [path for folder in folders for path in folder.glob(FILES)]:
    path.write_bytes(path.read_bytes().replace(OLD, NEW))
    findings.append({"path": str(path), "status": "fixed", "rule": "planted"})
print(json.dumps({"errors": [], "findings": findings}))
"""
RESULT = "out[item * 2] = h + x;"


def first_seed(*kinds: str) -> int:
    return next(seed for seed in count() if kinds_of(seed) == list(kinds))


class CampaignTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def plant(self, old: str, new: str, files: str = "*") -> None:
        (self.folder / "unspill").write_text(
            f"#!{sys.executable}\nOLD, NEW, FILES = {old.encode()!r}, {new.encode()!r}, {files!r}{FAULTY_REWRITER}")
        (self.folder / "unspill").chmod(0o755)

    def campaign(self, status: int, *arguments: object, device: str = "oclgrind") -> str:
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("campaign.py"), *map(str, arguments), "--devices", device,
             "--unspill", self.folder / "unspill", "--folder", self.folder], capture_output=True, text=True)
        self.assertEqual((done.returncode, "Traceback" in done.stderr), (status, False), done.stdout + done.stderr)
        return done.stdout

    def rules(self) -> str:
        (path,) = self.folder.glob("kernels/*/rules.yaml")
        return path.read_text()

    def test_finds_and_shrinks_a_fault(self) -> None:
        seed = first_seed("if-arms")
        self.plant(RESULT, "out[item * 2] = h + x + 1;")
        printed = self.campaign(1, seed)
        self.assertRegex(printed, r"if-arms +1 +1 +1\n")
        self.assertIn(f"failures/{seed} () [planted] oclgrind: different results", printed)  # it needs no hazard
        shrunk = (self.folder / f"failures/{seed}/shrunk/original/kernel.cl").read_text()
        self.assertIn(RESULT, shrunk)
        self.assertLess(len(shrunk), 0.7 * len(str(generate(seed))))

    def test_judges_builds_that_unspill_is_not_told_of(self) -> None:
        seed = next(seed for seed in count() if not (kernel := generate(seed)).lists_builds
                    and re.search(r"// flags: -DN=11", str(kernel)))
        self.plant(RESULT, "out[item * 2] = h + x + (N != 6);")
        self.assertRegex(self.campaign(1, seed, "--shrink", 0), "different results.* with -DN=11")
        self.assertNotIn("-DN=11", self.rules())

    def test_a_new_warning_fails_only_under_werror(self) -> None:
        self.plant(RESULT, f"uchar narrow = 300; {RESULT}")
        self.assertIn("rewritten: build failed under -Werror", self.campaign(1, first_seed("werror"), "--shrink", 0))
        self.assertIn("matched on: oclgrind 1", self.campaign(0, first_seed()))

    def test_judges_each_includer_of_a_header(self) -> None:
        self.plant('#include "common.h"', '#error lost\n#include "common.h"', files="two.cl")
        self.assertRegex(self.campaign(1, first_seed("shared-header"), "--shrink", 0), "build failed.* in two.cl")

    def test_all_builds_listed_comes_with_every_build_and_can_be_left_out(self) -> None:
        seed = next(seed for seed in count() if ALL_BUILDS_LISTED in (kernel := generate(seed)).settings
                    and len(kernel.listed_builds()) > 1)
        self.plant(RESULT, f"{RESULT} ")
        self.campaign(0, seed)
        rules = json.loads(self.rules())
        self.assertIs(rules["overrides"][0][ALL_BUILDS_LISTED], True)
        self.assertEqual(set(rules["programs"][0]["builds"]),
                         set(re.findall(r"// flags: ([^\r\n]*)", str(generate(seed)))))
        self.campaign(0, seed, f"--without-{ALL_BUILDS_LISTED}")
        self.assertNotIn(ALL_BUILDS_LISTED, self.rules())

    def test_resumes_without_repeating_or_forgetting(self) -> None:
        self.plant(RESULT, "#error lost")
        self.campaign(1, "0:2", "--shrink", 0)
        self.plant(RESULT, f"{RESULT} ")
        self.assertIn("3 passed, 2 failed", self.campaign(1, "0:5", "--resume", "--shrink", 0))

    def test_cuda_programs_agree_with_themselves_under_sanitizers(self) -> None:
        self.plant(RESULT, f"{RESULT} ")
        self.assertIn("matched on: cpu 8", self.campaign(0, "0:8", "--language", "cuda", device="cpu"))

    def test_finds_and_shrinks_a_fault_in_one_cuda_kernel(self) -> None:
        self.plant("void run7(uint *out,", "void run7(uint *out, const uint *in, const uint *u, const uint *, uint *, "
                   "const uint *, uint *, int, int, int) { out[0] = 1; }\n__global__ void lost(uint *out,")
        seed = next(seed for seed in count() if "\n__global__ void run7(" in str(cuda_programs.generate(seed))
                    and "template-kernel" not in cuda_programs.kinds_of(seed))
        self.assertIn(f"failures/{seed} () [planted] cpu: different results: prints 'run7 ",
                      self.campaign(1, seed, "--language", "cuda", device="cpu"))
        shrunk = (self.folder / f"failures/{seed}/shrunk/original/program.cu").read_text()
        self.assertEqual((shrunk.count("__global__"), shrunk.count("<<<")), (1, 1))


class GeneratorTest(unittest.TestCase):
    def test_a_seed_always_gives_the_same_kernel(self) -> None:
        for seed in range(5):
            printed = subprocess.check_output([sys.executable, Path(__file__).with_name("kernels.py"), str(seed)])
            self.assertEqual(printed.decode(), str(generate(seed)))

    def test_the_seeds_that_ctest_runs_hold_every_kind_sparsely(self) -> None:
        held = [generate(seed).kinds() for seed in range(400)]
        self.assertEqual({kind for kinds in held for kind in kinds}, set(KINDS))
        self.assertGreater(sum(len(kinds) <= 2 for kinds in held), 0.85 * len(held))

    def test_the_cuda_seeds_that_ctest_runs_hold_every_kind(self) -> None:
        held = [cuda_programs.generate(seed).kinds() for seed in range(20)]
        self.assertEqual(held, [cuda_programs.kinds_of(seed) for seed in range(20)])
        self.assertEqual({kind for kinds in held for kind in kinds}, set(CUDA_KINDS))


if __name__ == "__main__":
    unittest.main()
