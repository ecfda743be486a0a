"""The judge of CUDA programs must accept what unspill writes, and must be able to fail."""
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))
from cucompare import compare  # noqa: E402

# Every sound version stores 3 * lane in out[lane].
PROGRAM = """#include "case.h"
{before}
__global__ void {bounds} run(unsigned *out) {{
  const unsigned lane = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  {body}
}}
int main() {{
  unsigned *out = randomWords(64);
  run<<<1, dim3(8, 4, 2), {dynamic}>>>(out);
  {host}
  show(out, 64);
}}
"""
PLAIN = "out[lane] = 3 * lane;"
COLUMN = "__shared__ unsigned s[{}]; s[lane] = lane; out[lane] = 3 * s[lane];"
HELPER = "__host__ __device__ unsigned same(unsigned v) {{\n{}\nreturn v; }}"
THROUGH_SHARED = "__shared__ unsigned s[64]; s[v] = v; v = s[v];"
CALLS = {"body": "out[lane] = 3 * same(lane);", "host": "same(1);"}

SOUND = {
    "all the shared memory": {"body": COLUMN.format(8192), "dynamic": "16384"},
    "shared memory that another kernel declares": {
        "before": "__global__ void other(unsigned *out) { __shared__ unsigned big[999]; *out = big[0]; }",
        "body": f"__shared__ unsigned one; if (!lane) one = 1; {PLAIN}", "dynamic": "49148"},
    "bounds from a macro": {"before": "#define BOUNDS(n) __launch_bounds__((n), 2)", "bounds": "BOUNDS(64)"},
    "a helper's own shared memory": {
        "before": """template <int N> __device__ unsigned mirrored(unsigned lane) {
            __shared__ alignas(16) unsigned s[N];
            if constexpr (N > 1) memcpy(&s[lane], &lane, 4);
            __syncthreads();
            return s[N - 1 - lane]; }""",
        "body": "out[lane] = 3 * (63 - mirrored<64>(lane));"},
    "dynamic shared memory": {
        "before": "extern __shared__ unsigned words[];", "dynamic": "256",
        "body": """extern __shared__ __align__(16) unsigned char bytes[];
            words[lane] = 3 * lane; __syncwarp(); out[lane ^ 1] = bytes[(lane ^ 1) * 4];"""},
    "collectives": {"body": """unsigned v = __shfl_xor_sync(~0u, lane, 5) ^ 5;
        #pragma unroll
        for (int i = 0; i < 2; i++) v += __shfl_sync(~0u, lane, 0) - lane / 32 * 32;
        out[lane] = v * __popc(__ballot_sync(~0u, lane % 32 < 3)) + __syncthreads_count(lane < 7) - 7;"""},
    "shared memory on the device alone": {
        "before": HELPER.format(f"#ifdef __CUDA_ARCH__\n{THROUGH_SHARED}\n#endif"), **CALLS},
    "the global namespace": {"before": "constexpr int three = 3;", "body": "out[lane] = ::three * lane;"}}

FAULTY = {
    "different results": {"body": "out[lane] = 3 * lane + (lane == 63);"},
    "build failed": {"body": "goto end; { int a = 1; end: out[lane] = a; }"},
    "exceeds __launch_bounds__": {"bounds": "__launch_bounds__(32)"},
    "more than 48 KB": {"body": COLUMN.format(8193), "dynamic": "16384"},
    "data race": {"body": COLUMN.format(64).replace("s[lane]", "s[threadIdx.x]")},
    "divergent barrier": {"body": f"if (lane < 32) __syncthreads(); else __syncthreads(); {PLAIN}"},
    "lanes that never come": {"body": f"if (lane < 16) __syncwarp(); __syncthreads(); {PLAIN}"},
    "order of threads": {"body": f"{PLAIN} if (lane == 0) out[1] = 0;"},
    "out of bounds": {"body": COLUMN.format(63)},
    "use-after-poison": {"body": f"extern __shared__ unsigned s[]; s[lane] = 0; {PLAIN}", "dynamic": "128"},
    "heap-buffer-overflow": {"body": "out[lane] = 3 * lane + 0 * out[64];"},
    "use-after-scope": {"body": "unsigned *p; { unsigned a[1] = {3}; p = a; } __syncthreads(); out[lane] = *p * lane;"},
    "host code uses shared memory": {"before": HELPER.format(THROUGH_SHARED), **CALLS},
    "on the host": {"before": HELPER.format("#ifndef __CUDA_ARCH__\nv += threadIdx.x;\n#endif"), **CALLS}}


def verdicts(versions: dict[str, dict[str, str]]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as work:
        def written(name: str, fields: dict[str, str]) -> Path:
            path = Path(work) / f"{name}.cu"
            defaults = {"before": "", "bounds": "", "body": PLAIN, "dynamic": "0", "host": ""}
            path.write_text(f"// flags: -I{HERE / 'programs'}\n" + PROGRAM.format(**defaults | fields))
            return path

        original = written("original", {})
        pairs = [(original, written(str(number), fields)) for number, fields in enumerate(versions.values())]
        return dict(zip(versions, compare(pairs)))


class JudgeTest(unittest.TestCase):
    def test_accepts_sound_rewrites(self) -> None:
        self.assertEqual(verdicts(SOUND), dict.fromkeys(SOUND, ""))

    def test_names_each_fault(self) -> None:
        for fault, verdict in verdicts(FAULTY).items():
            with self.subTest(fault):
                self.assertIn(fault, verdict)
                self.assertFalse(verdict.startswith("original"), verdict)


if __name__ == "__main__":
    unittest.main()
