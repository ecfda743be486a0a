"""How CUDA spells the code that both languages share, which the generator writes as OpenCL C."""
import re

# What has no CUDA spelling. Statements that hold it are not used.
OPENCL_ONLY = re.compile(r"vload\d\((?!p,)|vstore|fract\(|\(uint4\)\(")

PRELUDE = """typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
__host__ __device__ inline uint rotated(uint v, uint by) { return v << (by & 31) | v >> (-by & 31); }
"""

POSITIONS = {"global_id": "(blockIdx.@ * blockDim.@ + threadIdx.@)", "global_size": "(gridDim.@ * blockDim.@)",
             "local_id": "threadIdx.@", "local_size": "blockDim.@", "group_id": "blockIdx.@",
             "num_groups": "gridDim.@"}

SPELLINGS = [(re.compile(pattern, re.MULTILINE), text) for pattern, text in (
    (r" - get_global_offset\(\d\)|__global |__private |__attribute__\(\(overloadable\)\) ", ""),
    (rf"get_({'|'.join(POSITIONS)})\((\d)\)", lambda call: POSITIONS[call[1]].replace("@", "xyz"[int(call[2])])),
    (r"__kernel ", "__global__ "),
    (r"^__constant ", "__constant__ "),
    (r"^constant ", "__device__ const "),
    (r"__constant ", "const "),
    (r"__local ", "__shared__ "),
    (r"\brestrict ", "__restrict__ "),
    (r"barrier\(\w+\)", "__syncthreads()"),
    (r"atomic_add", "atomicAdd"),
    (r"\bclz\(", "__clz("),
    (r"\brotate\(", "rotated("),
    (r"vload2\(p, (\w+)\)", r"reinterpret_cast<const uint2 *>(\1)[p]"),
    (r"\(uint2\)\(", "make_uint2("),
    # A -D option also reaches CUDA's own headers, whose templates use such short names.
    (r"(?:\b|(?<=-D))([NMT])\b", r"BUILD_\1"))]


def as_cuda(text: str) -> str:
    for pattern, replacement in SPELLINGS:
        text = pattern.sub(replacement, text)
    return text
