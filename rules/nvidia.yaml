# NVIDIA GPUs.
extends: gpu

local-bytes: 49152
