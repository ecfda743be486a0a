# darktable builds each file alone. Its headers lie beside the kernels, so they need no -I.
programs:
  - files: "*.cl"
    options: -cl-fast-relaxed-math -DNVIDIA=1
