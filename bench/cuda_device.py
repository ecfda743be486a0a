"""Builds CUDA kernels with nvcc and runs them through NVIDIA's driver, as clcompare.Device runs OpenCL's.

A program's own `main` is not used, so that both languages get the same launch and the same data.
"""
import ctypes as C
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from clcompare import Buffers, Failure, Launch

P, Z = C.c_void_p, C.c_size_t
COMPUTE_CAPABILITY = (75, 76)  # the attributes for its major and minor number
LEADING_LAUNCHES = 5  # keep the GPU busy while the timed ones are queued, so that no event waits for Python


@dataclass
class Program:
    module: P
    entries: dict[str, str]  # mangled names, by the kernel's own
    symbols: dict[int, str]  # the arguments of the launch that go to a __constant__ variable instead
    log: str


class Device:
    def __init__(self) -> None:
        try:
            self.driver = C.CDLL("libcuda.so.1")
        except OSError as error:
            raise Failure(f"no CUDA driver: {error}") from error
        self.call("cuInit", 0)
        self.id = self.made(C.c_int, "cuDeviceGet", 0)
        self.call("cuCtxSetCurrent", self.made(P, "cuDevicePrimaryCtxRetain", self.id))

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise Failure(f"{name} returned {status}")

    def made(self, kind: type, name: str, *arguments: object) -> C._SimpleCData:
        """The result that the call stores through its first parameter."""
        self.call(name, C.byref(result := kind()), *arguments)
        return result

    def description(self) -> str:
        self.call("cuDeviceGetName", name := C.create_string_buffer(256), len(name), self.id)
        return name.value.decode()

    def build_log(self, program: Program) -> str:
        return program.log

    def build(self, path: str, flags: str) -> Program:
        architecture = "".join(str(self.made(C.c_int, "cuDeviceGetAttribute", key, self.id).value)
                               for key in COMPUTE_CAPABILITY)
        with tempfile.TemporaryDirectory() as work:
            try:
                done = subprocess.run(["nvcc", f"-arch=sm_{architecture}", "-cubin", "-Xptxas=-v", *flags.split(), path,
                                       "-o", f"{work}/cubin"], capture_output=True, text=True, errors="replace")
            except FileNotFoundError as error:
                raise Failure("nvcc is not on PATH") from error
            log = done.stdout + done.stderr
            if done.returncode:
                raise Failure(f"build failed: {log[:600]}")
            module = self.made(P, "cuModuleLoadData", Path(work, "cubin").read_bytes())
        entries = {name[:int(length or len(name))]: mangled
                   for mangled, length, name in re.findall(r"entry function '((?:_Z(\d+))?(\w+))'", log)}
        for name, mangled in entries.items():
            log = log.replace(mangled, name)
        symbols = re.findall(r"// symbol: (\w+)=(\d+)", Path(path).read_text("latin-1"))
        return Program(module, entries, {int(index): name for name, index in symbols}, log)

    def times(self, launch: tuple[object, ...], repeats: int) -> list[float]:
        events = [self.made(P, "cuEventCreate", 0) for _ in range(repeats + 1)]
        for _ in range(LEADING_LAUNCHES):
            self.call("cuLaunchKernel", *launch)
        for event in events:
            self.call("cuLaunchKernel", *launch)
            self.call("cuEventRecord", event, None)
        self.call("cuCtxSynchronize")
        times = [self.made(C.c_float, "cuEventElapsedTime", *ends).value for ends in zip(events, events[1:])]
        for event in events:
            self.call("cuEventDestroy_v2", event)
        return times

    def run(self, program: Program, launch: Launch, repeats: int) -> tuple[Buffers, float | None]:
        """Returns the buffers after one run, and the median time of `repeats` more."""
        name, sizes, arguments = launch
        if name not in program.entries:
            raise Failure(f"there is no kernel '{name}'")
        kernel = self.made(P, "cuModuleGetFunction", program.module, program.entries[name].encode())
        buffers, parameters = {}, []
        for index, (kind, data) in enumerate(arguments):
            host, size = P(data.buffer_info()[0]), Z(len(data) * data.itemsize)
            if index in program.symbols:
                symbol = self.made(P, "cuModuleGetGlobal_v2", None, program.module, program.symbols[index].encode())
                self.call("cuMemcpyHtoD_v2", symbol, host, size)
            elif kind == "buffer":
                buffers[index] = self.made(P, "cuMemAlloc_v2", size)
                self.call("cuMemcpyHtoD_v2", buffers[index], host, size)
                parameters.append(C.addressof(buffers[index]))
            else:
                parameters.append(host.value)
        threads, block = ([*sizes[key], 1, 1][:3] for key in ("global", "local"))
        call = (kernel, *(total // size for total, size in zip(threads, block)), *block, 0, None,
                (P * len(parameters))(*parameters), None)
        self.call("cuLaunchKernel", *call)
        outputs = {index: arguments[index][1][:] for index in buffers}
        for index, data in outputs.items():
            self.call("cuMemcpyDtoH_v2", P(data.buffer_info()[0]), buffers[index], Z(len(data) * data.itemsize))
        milliseconds = statistics.median(self.times(call, repeats)) if repeats else None
        for buffer in buffers.values():
            self.call("cuMemFree_v2", buffer)
        return outputs, milliseconds
