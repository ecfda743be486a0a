"""Builds CUDA programs as C++ and runs them on the CPU, under sanitizers. Many share one compile.

A program is preprocessed by itself, its CUDA syntax is replaced with calls to cuda-on-cpu/, and it
is put in a namespace of its own. Each runs twice, with its threads in opposite orders.
"""
import fcntl
import hashlib
import os
import re
import signal
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

RUNTIME = Path(__file__).resolve().parent / "cuda-on-cpu"
CACHE = Path(os.environ.get("CUDA_ON_CPU_CACHE", RUNTIME.parents[2] / ".cache/cuda-on-cpu"))
SOURCE = b"".join(path.read_bytes() for path in (Path(__file__), *sorted(RUNTIME.iterdir())))
COMPILER = "clang++-22"
DEFAULT_STANDARD = "-std=c++17"  # as in nvcc
SANITIZERS = ("-fsanitize=address,alignment,array-bounds,float-cast-overflow,integer-divide-by-zero,return,shift,"
              "signed-integer-overflow,unreachable")
OPTIONS = ["-O0", "-w", "-fno-exceptions", "-fno-pie", "-fsigned-char", "-ffp-contract=off", "-fno-threadsafe-statics",
           "-fno-asynchronous-unwind-tables", "-ftrivial-auto-var-init=pattern", SANITIZERS,
           "-fno-sanitize-recover=all", "-fsanitize-address-use-after-return=never"]
# Every access that may be to shared memory calls runtime.cc.
HOOKS = [word for option in ("instrumentation-with-call-threshold=0", "memory-access-callback-prefix=__cpu_",
                             "opt-same-temp=0", "opt-globals=0") for word in ("-mllvm", f"-asan-{option}")]
LINE_MARKER = re.compile(r'^# \d+ ".*\n', re.MULTILINE)
# Literals and directives are tokens too, so that the brackets in them do not count.
BRACKET = re.compile(r"""^#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.[^']*|[^'\\\n])'|[(){};]""", re.MULTILINE)


@dataclass(frozen=True)
class Build:
    """Of nvcc's options, only -D, -U, -I and -std count, each as one word."""
    path: Path
    flags: tuple[str, ...] = ()
    # The host's side of the program: __CUDA_ARCH__ is not defined, and launches are skipped.
    is_host_pass: bool = False

    def values(self, option: str) -> tuple[str, ...]:
        return tuple(flag.removeprefix(option) for flag in self.flags if flag.startswith(option))

    def standard(self) -> str:
        return next((f"-std={value}" for value in self.values("-std=")), DEFAULT_STANDARD)

    def tests_the_side(self) -> bool:
        """Whether the file, or a header beside it, may differ between the host and the device."""
        files = (self.path, *self.path.parent.glob("*.h"), *self.path.parent.glob("*.cuh"))
        return any(b"__CUDA_ARCH__" in file.read_bytes() for file in files)


@dataclass(frozen=True)
class Result:
    output: str = ""
    failure: str = ""


def execute(*command: str | Path, **options: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="latin-1", **options)


@cache
def prebuilt(standard: str) -> Path:
    """A folder with the precompiled header, the runtime, and an empty file for each header that it stands for."""
    header = RUNTIME / "cuda_runtime.h"
    identity = f"{standard} {header} {execute(COMPILER, '--version').stdout}".encode()
    folder = CACHE / hashlib.sha1(SOURCE + identity).hexdigest()[:16]
    (folder / "include").mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            names = re.findall(r"#include <(.*)>", header.read_text())
            for name in (*names, *(f"{name[1:]}.h" for name in names if name[0] == "c"), "cuda.h", header.name):
                (folder / "include" / name).touch()
            subprocess.run([COMPILER, standard, *OPTIONS, "-fpch-instantiate-templates", "-Xclang",
                            "-fno-pch-timestamp", "-x", "c++-header", header, "-o", folder / "header.pch"], check=True)
            subprocess.run([COMPILER, "-std=c++20", "-O2", "-c", RUNTIME / "runtime.cc", "-o", folder / "runtime.o"],
                           check=True)
            (folder / "ready").touch()
    return folder


def closing(text: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`."""
    depth = 0
    for token in BRACKET.finditer(text, opening):
        depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))
        if not depth:
            return token.start()
    return len(text)


def body_after(text: str, at: int) -> int | None:
    """The offset of the brace that opens the function being declared at `at`, unless that is a prototype."""
    while token := BRACKET.search(text, at):
        if token[0] in ("{", ";"):
            return token.start() if token[0] == "{" else None
        at = closing(text, token.start()) + 1 if token[0] == "(" else token.end()
    return None


def start_of_callee(text: str, end: int) -> int:
    """Where the name that ends at `end` starts, with its namespaces and template arguments."""
    at, depth = len(text[:end].rstrip()), 0
    while at and (depth or text[at - 1] in ">:_" or text[at - 1].isalnum()):
        at -= 1
        depth += (text[at] == ">") - (text[at] == "<")
    return at


def as_cpp(text: str) -> str:
    """Translates a preprocessed program. Each thread evaluates the arguments of its launch."""
    edits: list[tuple[int, int, str]] = []
    for launch in re.finditer(r"<<<(.*?)>>>\s*(?=\()", text, re.DOTALL):
        start, end = start_of_callee(text, launch.start()), closing(text, launch.end()) + 1
        edits += [(start, start, "cpu::launch([&] { "), (*launch.span(), ""), (end, end, f"; }}, {launch[1]})")]
    for bounds in re.finditer(r"__launch_bounds__\s*(?=\()", text):
        end = closing(text, bounds.end()) + 1
        edits.append((bounds.start(), end, ""))
        if body := body_after(text, end):
            edits.append((body + 1, body + 1, f" cpu::checkBounds{text[bounds.end():end]};"))
    for main in re.finditer(r"int\s+main\s*(?=\()", text):
        if body := body_after(text, main.end()):
            end, takes_arguments = closing(text, body), "," in text[main.end():body]
            call = 'static char *words[] = {(char *)"program", nullptr}; return cpuMain(1, words);'
            edits += [(*main.span(), "int cpuMain"), (end, end + 1, (
                f"return 0; }} int cpuEntry() {{ {call if takes_arguments else 'return cpuMain();'} }}"))]
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    text = re.sub(r"(?:extern\s+__shared__|__shared__\s+extern)\b([^;]*);", r'extern\1 asm("cpuDynamicShared");', text)
    # `alignas` may not follow the `static` or `extern` of such a declaration, but C's spelling may.
    text = re.sub(r"((?:__shared__|extern)\s+)alignas\b", r"\1_Alignas", text)
    return text.replace('extern "C"', 'extern "C++"')


def first_error(log: str) -> str:
    lines = re.findall(r"^.*(?:error|ERROR|SUMMARY): .*", log, re.MULTILINE)
    summaries = [line for line in lines if line.startswith("SUMMARY: AddressSanitizer")]
    return re.sub(r"^(ERROR|SUMMARY): |\S*/(?=[^/\s]+:\d)", "", (summaries or lines or [log.strip()])[0])[:300]


def preprocess(builds: list[Build], work: Path) -> list[str | Result]:
    """The builds must agree in -std and -I. Clang's front end takes them all in one process."""
    wrappers = [work / f"{number}.cu" for number in range(len(builds))]
    for wrapper, build in zip(wrappers, builds):
        macros = ["__CUDACC__", "__NVCC__", *["__CUDA_ARCH__=900"] * (not build.is_host_pass), *build.values("-D")]
        lines = [f"#define {macro.replace('=', ' ', 1) if '=' in macro else macro + ' 1'}" for macro in macros]
        lines += [f"#undef {name}" for name in build.values("-U")]
        wrapper.write_text("\n".join([*lines, f'#include "{build.path.resolve()}"', ""]))
    standard = builds[0].standard()
    done = execute(COMPILER, "-cc1", "-E", "-w", "-x", "c++", standard, f"-I{prebuilt(standard) / 'include'}",
                   *(f"-I{folder}" for folder in builds[0].values("-I")), *wrappers)
    if not done.returncode:
        return list(re.split(rf'^# 1 "{re.escape(str(work))}/\d+\.cu"\n', done.stdout, flags=re.MULTILINE)[1:])
    if len(builds) == 1:
        return [Result(failure=f"build failed: {first_error(done.stderr)}")]
    return [text for build in builds for text in preprocess([build], work)]


def run_in_order(executable: Path, count: int, order: str) -> list[Result]:
    """A failure ends the process, and the next one starts with the program after it."""
    results: list[Result] = []
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0:malloc_context_size=0"}
    while len(results) < count:
        done = execute(executable, str(len(results)), order, env=environment)
        *outputs, unfinished = done.stdout.split("\f")
        results += [Result(output) for output in outputs]
        if len(results) < count:
            reason = "it does not end" if done.returncode == -signal.SIGPROF else first_error(done.stderr)
            results.append(Result(unfinished, reason or f"it exited with status {done.returncode}"))
    return results


def first_difference(expected: str, actual: str) -> str:
    pairs = zip([*expected.splitlines(), "nothing"], [*actual.splitlines(), "nothing"])
    return next((f"prints '{got}', not '{want}'" for want, got in pairs if want != got), "")


def compile_and_run(programs: list[tuple[Build, str]], work: Path) -> list[Result]:
    parts, entries = [], []
    for number, (build, text) in enumerate(programs):
        # Alone, a program keeps the global namespace, so that it may use `::name`.
        space = f"program{number}" if programs[1:] else ""
        parts.append(f"namespace {space} {{\n{text}\n}}\n" if space else text)
        has_device_arms = not build.is_host_pass and build.tests_the_side()
        entries.append(f"{{{space}::cpuEntry, {build.is_host_pass:d}, {has_device_arms:d}}}")
    source, executable, standard = work / "programs.cpp", work / "programs", programs[0][0].standard()
    source.write_text(f"{''.join(parts)}\nconst cpu::Program cpu::programs[] = {{{', '.join(entries)}, {{}}}};\n",
                      "latin-1")
    done = execute(COMPILER, standard, *OPTIONS, *HOOKS, "-include-pch", prebuilt(standard) / "header.pch", source,
                   prebuilt(standard) / "runtime.o", "-fuse-ld=lld", "-no-pie", "-Wl,-S,--threads=1",
                   f"-Wl,-T,{RUNTIME / 'shared.ld'}", "-o", executable)
    if done.returncode and len(programs) == 1:
        return [Result(failure=f"build failed: {first_error(done.stderr)}")]
    if done.returncode:
        half = len(programs) // 2
        return compile_and_run(programs[:half], work) + compile_and_run(programs[half:], work)

    results = []
    for forward, backward in zip(*(run_in_order(executable, len(programs), way) for way in ("forward", "backward"))):
        difference = first_difference(forward.output, backward.output)
        failure = forward.failure or backward.failure or (difference and f"the order of threads matters: {difference}")
        results.append(Result(forward.output, failure))
    return results


def run(builds: list[Build]) -> dict[Build, Result]:
    """Builds whose texts are the same after preprocessing run once."""
    groups: dict[object, list[Build]] = defaultdict(list)
    for build in dict.fromkeys(builds):
        groups[build.standard(), build.values("-I")].append(build)
    results: dict[Build, Result] = {}
    with tempfile.TemporaryDirectory() as name:
        for group in groups.values():
            alike: dict[tuple[str, bool], list[tuple[Build, str]]] = defaultdict(list)
            for build, text in zip(group, preprocess(group, Path(name)), strict=True):
                if isinstance(text, Result):
                    results[build] = text
                else:
                    alike[" ".join(LINE_MARKER.sub("", text).split()), build.is_host_pass].append((build, text))
            programs = [(build, as_cpp(text)) for (build, text), *_ in alike.values()]
            for twins, result in zip(alike.values(), compile_and_run(programs, Path(name)) if programs else []):
                results |= {build: result for build, _ in twins}
    return results
