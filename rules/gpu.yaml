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
lanes: 32

# What the source does not say.
assumed-trips: 32
typical-work-group-size: 256

# Arrays.
block-size: 8

# Tables and broadcasts.
tile-bytes: 4096
broadcast-min-loads: 256
broadcast-max-work: 100
table-min-reads: 1.25
table-fold-bytes: 128
constant-replay-work: 8
constant-cache-bytes: 2048
constant-miss-factor: 4

# Groups.
guard-group-index: false
attribute-max-words: 24
