programs:
  - files: "*.cl"
    drop-includes: true
    options: -I. -DN=4 '-DSTR(x)=#x'
    prefix:
      - text: "typedef float real;"
