"""What a campaign needs to know about each language."""
from collections.abc import Callable
from dataclasses import dataclass

import cuda_programs
import kernels
from hazards import CUDA_KINDS, KINDS


@dataclass(frozen=True)
class Language:
    generate: Callable[[int], kernels.Kernel]
    kinds_of: Callable[[int], list[str]]
    kinds: tuple[str, ...]
    suffix: str  # of a program's file
    launch_mark: str  # in the text of a program that launches something
    devices: tuple[str, ...]  # those used by default, which need no GPU
    kernels_per_seed: int


LANGUAGES = {
    "opencl": Language(kernels.generate, kernels.kinds_of, KINDS, ".cl", "// launch:", ("oclgrind", "pocl"), 1),
    "cuda": Language(cuda_programs.generate, cuda_programs.kinds_of, CUDA_KINDS, ".cu", "<<<", ("cpu",),
                     cuda_programs.KERNELS_PER_PROGRAM)}
