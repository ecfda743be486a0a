# The default target: good on current NVIDIA and AMD GPUs. Every other preset extends it.

# What to do.
only: []
force: false
form: auto
home: auto

# How the host launches.
work-group-size: null
max-work-group-size: 1024
observed-work-group-size: null
zero-global-offset: false
full-work-groups: false
local-argument-bytes: null

# The device. These are the least that OpenCL guarantees.
local-bytes: 32768
constant-bytes: 65536
constant-variables: 8

# Arrays.
block-size: 8

# Tables and broadcasts.
tile-bytes: 4096
