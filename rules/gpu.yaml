# The default target: good on current NVIDIA and AMD GPUs. Every other preset extends it.

# What to do.
only: []
force: false
form: auto
home: auto

# How the host builds.
all-builds-listed: false
max-other-builds: 64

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
local-banks: 32

# What the source does not say.
assumed-trips: 32
typical-work-group-size: 128
column-work-items: 256
fewest-columns: 64

# The placement model.
register-file-words: 65536
max-registers: 255
register-granule: 128
register-overhead: 18
tolerated-spill-words: 48
indexable-register-words: 0
compute-unit-local-bytes: 131072
saturating-work-items: 512
scratch-cost: 16
scatter-cost: 6
local-cost: 4
packing-cost: 3
cached-array-bytes: 96
cache-miss-cost: 100
select-cost: 2.5
division-cost: 8
memory-cost: 4
call-cost: 16
stepped-spread: 3
cache-spread: 4
minimum-gain: 1.15
minimum-worst-gain: 0.97
fallback-penalty: 1.5
minimum-uncertain-gain: 7

# The size of the result.
max-added-lines: 20000
forced-inlined-nodes: 20000
forced-unrolled-statements: 100000

# Arrays.
max-array-elements: 8192
small-array-bytes: 128
max-inlined-nodes: 2000
max-unrolled-trips: 128
max-unrolled-statements: 12000
longest-scalars-form: 2000
small-body-nodes: 150
block-size: 8

# Tables and broadcasts.
tile-bytes: 4096
tile-unroll: 32
tile-unroll-work: 64
broadcast-min-loads: 256
broadcast-max-work: 100
table-min-reads: 1
table-cached-bytes: 1024
table-min-reads-over-global: 16
table-copy-work: 64
table-fold-bytes: 128
constant-replay-work: 8
constant-cache-bytes: 2048
constant-miss-factor: 4

# Groups.
guard-group-index: false
attribute-max-words: 24
