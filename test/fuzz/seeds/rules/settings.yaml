extends: nvidia
only: [scalarize-array, stage-table]
form: compact
exclude: ["old/**", "*.{h,inc}"]
overrides:
  - {files: ["kernels/[a-c]*.cl"], kernels: ["r?n"], work-group-size: [16, 8], force: true}
