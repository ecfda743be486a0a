# AMD GPUs since GCN.
extends: gpu
