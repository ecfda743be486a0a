# Both hooks run the unspill that is on PATH.
- id: unspill-check
  name: unspill check
  description: Fail if unspill can make a GPU kernel faster.
  entry: unspill check --quiet
  language: system
  files: \.(cl|clh|opencl|cu|cuh|hip)$
  require_serial: true
- id: unspill-fix
  name: unspill fix
  description: Rewrite GPU kernels so that they run faster.
  entry: unspill fix --quiet
  language: system
  files: \.(cl|clh|opencl|cu|cuh|hip)$
  require_serial: true
