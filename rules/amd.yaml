# AMD GPUs since GCN.
extends: gpu

# A uniform address keeps its loads in scalar registers.
guard-group-index: true
