# AMD GPUs since GCN.
extends: gpu

# A uniform address keeps its loads in scalar registers.
guard-group-index: true

# From what Clang's back end does for gfx906; never timed. A compute unit has four SIMDs, each with
# 256 vector registers for each of its 64 lanes.
max-registers: 256
register-granule: 256
indexable-register-words: 32
compute-unit-local-bytes: 65536
