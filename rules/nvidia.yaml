# NVIDIA GPUs.
extends: gpu

local-bytes: 49152
compute-unit-local-bytes: 163840
