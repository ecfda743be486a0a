# Both hooks run the unspill that is on PATH.
- id: unspill-check
  name: unspill check
  description: Fail if unspill can make an OpenCL kernel faster.
  entry: unspill check --quiet
  language: system
  files: \.(cl|clh|opencl)$
  require_serial: true
- id: unspill-fix
  name: unspill fix
  description: Rewrite OpenCL kernels so that they run faster.
  entry: unspill fix --quiet
  language: system
  files: \.(cl|clh|opencl)$
  require_serial: true
