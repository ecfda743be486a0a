#!/usr/bin/env python3
"""Run OpenCL sources on the same inputs; compare their outputs and kernel times.

    clcompare.py [--time | --races] [--launches FILE] ORIGINAL.cl [REWRITTEN.cl ...]

It shares no code with the product, so it can judge the product's output. It needs only
libOpenCL. It takes the first GPU, else the first device. With --races it runs on Oclgrind instead
and also fails on a data race, a divergent barrier or an access out of bounds; give it one rewrite
per call, and run both modes, since each catches faults that the other misses.

The launches are comment lines of ORIGINAL.cl (or of --launches FILE):

    // flags: -DK=8                    build options; every launch runs once per flags line
    // launch: NAME global=64,64 local=8,8 [offset=3,0] : ARG ARG ...      (or local=none)

    float[N]     buffer, random in [-1, 1)      int[N]<M     buffer, random in [0, M)
    uint[N]      buffer, random bits            float[N]=0   buffer, filled with a value
    int=5        scalar                         local[N]     N bytes of __local memory
    @K           the same buffer as argument K (counted from 0)

Integer buffers must match bit for bit, floating-point ones to 1e-5 of the buffer's largest value.
Exit status: 0 all match, 1 a difference or a failed build or launch, 2 a wrong call.
"""
import argparse
import array
import ctypes as C
import math
import os
import random
import re
import statistics
import sys
import tempfile

CODES = dict(char="b", uchar="B", short="h", ushort="H", int="i", uint="I",
             long="q", ulong="Q", float="f", double="d")
PERIOD = 262139  # random data repeats with this prime period, which keeps large buffers cheap
P, Z = C.c_void_p, C.c_size_t
Argument = tuple[str, int | array.array]  # a kind (buffer, scalar, local or alias) and its value
Sizes = dict[str, list[int] | None]
Launch = tuple[str, Sizes, list[Argument]]
Buffers = dict[int, array.array]
cl = C.CDLL("libOpenCL.so.1")
for name in ("Context", "CommandQueue", "ProgramWithSource", "Kernel", "Buffer"):
    getattr(cl, "clCreate" + name).restype = P


class Failure(Exception):
    pass


def call(name: str, *args: object) -> None:
    if status := getattr(cl, name)(*args):
        raise Failure(f"{name} returned {status}")


def create(name: str, *args: object) -> P:
    status = C.c_int()
    handle = getattr(cl, "clCreate" + name)(*args, C.byref(status))
    if status.value:
        raise Failure(f"clCreate{name} returned {status.value}")
    return P(handle)


def pick_device() -> P:
    platforms, count = (P * 8)(), C.c_uint()
    call("clGetPlatformIDs", 8, platforms, C.byref(count))
    for kind in (4, 0xFFFFFFFF):
        for platform in platforms[:count.value]:
            device = P()
            if not cl.clGetDeviceIDs(P(platform), C.c_ulong(kind), 1, C.byref(device), None):
                return device
    raise Failure("no OpenCL device")


def use_oclgrind(log: str) -> None:
    """Makes Oclgrind the only device, reporting to the file `log`. Call before any Device."""
    # Oclgrind 21.10 miscomputes some select chains once its optimiser has run.
    os.environ.update(OCL_ICD_VENDORS="/usr/lib/oclgrind/liboclgrind-rt-icd.so",
                      OCLGRIND_BUILD_OPTIONS="-cl-opt-disable", OCLGRIND_DATA_RACES="1",
                      OCLGRIND_UNIFORM_WRITES="1", OCLGRIND_LOG=log)


def parse_argument(text: str, seed: int) -> Argument:
    if match := re.fullmatch(r"@(\d+)", text):
        return "alias", int(match[1])
    if match := re.fullmatch(r"local\[(\d+)\]", text):
        return "local", int(match[1])
    match = re.fullmatch(r"(\w+)(?:\[(\d+)\])?(?:([<=])(\S+))?", text)
    if not match or match[1] not in CODES or not (match[2] or match[3] == "="):
        print(f"clcompare: cannot read argument '{text}'", file=sys.stderr)
        sys.exit(2)
    code, count = CODES[match[1]], int(match[2] or 1)
    real, rng, n = code in "fd", random.Random(seed), min(count, PERIOD)
    if match[3] == "=":
        data = array.array(code, [float(match[4]) if real else int(match[4], 0)]) * n
    elif match[3] == "<":
        limit = float(match[4])
        data = array.array(code, [(float if real else int)(rng.random() * limit) for _ in range(n)])
    elif real:
        data = array.array(code, [rng.random() * 2 - 1 for _ in range(n)])
    else:
        data = array.array(code, rng.randbytes(n * array.array(code).itemsize))
    return ("buffer" if match[2] else "scalar"), (data * -(-count // n))[:count]


def parse_launch(line: str) -> Launch:
    head, _, tail = line.partition(":")
    name, *fields = head.split()
    sizes = {key: None if value == "none" else [int(v) for v in value.split(",")]
             for key, value in (field.split("=") for field in fields)}
    return name, sizes, [parse_argument(text, seed) for seed, text in enumerate(tail.split())]


def from_first(severity: str, log: str) -> str:
    """A build log from its first diagnostic of that severity on, or nothing if it has none."""
    found = re.search(rf"^.*\b{severity}:", log, re.MULTILINE)
    return log[found.start():] if found else ""


class Device:
    def __init__(self) -> None:
        self.id = pick_device()
        self.context = create("Context", None, 1, C.byref(self.id), None, None)
        self.queue = create("CommandQueue", self.context, self.id, C.c_ulong(2))

    def build_log(self, program: P) -> str:
        size = Z()
        cl.clGetProgramBuildInfo(program, self.id, 0x1183, Z(0), None, C.byref(size))
        log = C.create_string_buffer(size.value + 1)
        cl.clGetProgramBuildInfo(program, self.id, 0x1183, Z(len(log)), log, None)
        return log.value.decode(errors="replace")

    def build(self, path: str, flags: str) -> P:
        with open(path, "rb") as file:
            source = C.c_char_p(file.read())
        program = create("ProgramWithSource", self.context, 1, C.byref(source), None)
        options = f"-I {os.path.dirname(os.path.abspath(path))} {flags}".encode()
        if cl.clBuildProgram(program, 1, C.byref(self.id), options, None, None):
            log = self.build_log(program)
            raise Failure("build failed: " + (from_first("error", log) or log)[:600])
        # Oclgrind accepts -Werror and ignores it.
        if "-Werror" in flags.split() and (warning := from_first("warning", self.build_log(program))):
            raise Failure("build failed under -Werror: " + warning[:600])
        return program

    def enqueue(self, kernel: P, sizes: Sizes) -> float:
        """Runs the kernel once; returns the device's time in milliseconds."""
        vectors = [sizes.get(key) and (Z * 3)(*sizes[key]) for key in ("offset", "global", "local")]
        event, start, end = P(), C.c_ulong(), C.c_ulong()
        call("clEnqueueNDRangeKernel", self.queue, kernel, len(sizes["global"]), *vectors,
             0, None, C.byref(event))
        call("clWaitForEvents", 1, C.byref(event))
        call("clGetEventProfilingInfo", event, 0x1282, Z(8), C.byref(start), None)
        call("clGetEventProfilingInfo", event, 0x1283, Z(8), C.byref(end), None)
        cl.clReleaseEvent(event)
        return (end.value - start.value) / 1e6

    def run(self, program: P, launch: Launch, repeats: int) -> tuple[Buffers, float | None]:
        """Returns the buffers after one run, and the median time of `repeats` more."""
        name, sizes, arguments = launch
        kernel, handles, outputs = create("Kernel", program, name.encode()), {}, {}
        for index, (kind, value) in enumerate(arguments):
            if kind == "buffer":
                handles[index] = create("Buffer", self.context, C.c_ulong(1 | 32),
                                        Z(len(value) * value.itemsize), P(value.buffer_info()[0]))
            if kind == "local":
                size, pointer = value, None
            elif kind == "scalar":
                size, pointer = value.itemsize, P(value.buffer_info()[0])
            else:
                size, pointer = 8, C.byref(handles[value if kind == "alias" else index])
            call("clSetKernelArg", kernel, index, Z(size), pointer)
        self.enqueue(kernel, sizes)
        for index, handle in handles.items():
            data = outputs[index] = arguments[index][1][:]
            call("clEnqueueReadBuffer", self.queue, handle, 1, Z(0), Z(len(data) * data.itemsize),
                 P(data.buffer_info()[0]), 0, None, None)
        times = [self.enqueue(kernel, sizes) for _ in range(repeats)]
        for handle in handles.values():
            cl.clReleaseMemObject(handle)
        cl.clReleaseKernel(kernel)
        return outputs, statistics.median(times) if times else None


def first_difference(expected: Buffers, actual: Buffers) -> str | None:
    for index, want in expected.items():
        got = actual[index]
        if want.tobytes() == got.tobytes():
            continue
        slack = 0
        if want.typecode in "fd":
            slack = 1e-5 * max((abs(x) for x in want if math.isfinite(x)), default=0)
        for at, (a, b) in enumerate(zip(want, got)):
            if a != b and not abs(a - b) <= slack and not (a != a and b != b):
                return f"argument {index}[{at}] is {b}, not {a}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--races", action="store_true")
    parser.add_argument("--launches")
    parser.add_argument("sources", nargs="+")
    options = parser.parse_args()
    with open(options.launches or options.sources[0], encoding="latin-1") as file:
        text = file.read()
    lines = re.findall(r"// launch:(.*)", text)
    if not lines:
        parser.error("no '// launch:' line")
    log = tempfile.NamedTemporaryFile("r", errors="replace")
    if options.races:
        use_oclgrind(log.name)
    device, launches, failed = Device(), [parse_launch(line) for line in lines], False
    for flags in re.findall(r"// flags:(.*)", text) or [""]:
        programs = {}
        for launch in launches:
            reference = None
            for path in options.sources:
                label = f"{path} {launch[0]} {flags.strip()}".strip()
                try:
                    if path not in programs:
                        programs[path] = device.build(path, flags.strip())
                    outputs, ms = device.run(programs[path], launch, 9 if options.time else 0)
                    if report := log.read().strip():
                        raise Failure(" ".join(report.split())[:300])
                    reference = reference or (outputs, ms)
                    if difference := first_difference(reference[0], outputs):
                        raise Failure(difference)
                    timing = f"  {ms:.4f} ms  {reference[1] / ms:.2f}x" if ms else ""
                    print(f"ok    {label}{timing}", flush=True)
                except Failure as failure:
                    print(f"FAIL  {label}: {failure}", flush=True)
                    failed = True
                    if not reference:
                        break
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
