# Written by 'unspill record'.
recording-version: 1
programs:
  - sources:
      - {file: data/15393101005349793553-21.cl, generated: true}
      - ../kernels/k.cl
    builds:
      - -I/tmp/project/include -DFROM_OPTION=2 -I/tmp/project/kernels -I/tmp/project
overrides:
  - files: [../kernels/k.cl]
    kernels: [k]
    observed-work-group-size: [32]
