"""The campaign must be able to fail. Here it runs a stand-in for unspill that has a fault."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from kernels import generate

FAULTY_REWRITER = """
import json, pathlib, sys
findings = []
folders = [pathlib.Path(word) for word in sys.argv if word.endswith("/rewritten") and "fix" in sys.argv]
for path in [path for folder in folders for path in folder.iterdir()]:
    path.write_bytes(path.read_bytes().replace(b"h * 31", b"h * 29"))
    findings.append({"path": str(path), "status": "fixed", "rule": "planted"})
print(json.dumps({"errors": [], "findings": findings}))
"""


class CampaignTest(unittest.TestCase):
    def test_finds_and_shrinks_a_fault(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "unspill").write_text(f"#!{sys.executable}{FAULTY_REWRITER}")
            (folder / "unspill").chmod(0o755)
            done = subprocess.run(
                [sys.executable, Path(__file__).with_name("campaign.py"), "0", "--devices", "oclgrind",
                 "--unspill", folder / "unspill", "--folder", folder], capture_output=True, text=True)
            self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
            self.assertIn("oclgrind: different results", done.stdout)
            (shrunk,) = folder.glob("failures/*/shrunk/original/kernel.cl")
            self.assertIn("h * 31", shrunk.read_text())
            self.assertLess(len(shrunk.read_text()), 0.7 * len(str(generate(int(shrunk.parents[2].name)))))

    def test_a_seed_always_gives_the_same_kernel(self) -> None:
        for seed in range(5):
            printed = subprocess.check_output([sys.executable, Path(__file__).with_name("kernels.py"), str(seed)])
            self.assertEqual(printed.decode(), str(generate(seed)))


if __name__ == "__main__":
    unittest.main()
