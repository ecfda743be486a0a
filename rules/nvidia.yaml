# NVIDIA GPUs.
extends: gpu

# 48 KB, less the few bytes that some drivers add to a kernel's own.
local-bytes: 49120
compute-unit-local-bytes: 163840
