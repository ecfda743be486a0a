# Mali, Radeon HD 4000 and CPUs, where __local is no faster than global memory.
extends: gpu

local-bytes: 0
