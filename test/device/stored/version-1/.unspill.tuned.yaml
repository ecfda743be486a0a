# Written by 'unspill tune', and applied over .unspill.yaml. Commit it. Tune again after
# changing a kernel or its launch sizes.
overrides:
  - files: [kernels/k.cl]
    kernels: [k] # 3.60x on pthread-haswell-AMD EPYC
    block-size: 4
    compute-unit-local-bytes: 163840
    force: true
    form: scalars
    local-bytes: 49152
    work-group-size: [32, 1, 1]
