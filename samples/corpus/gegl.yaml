# GEGL builds each file alone, but puts its random number generator in front of some.
programs:
  - files: [noise-hurl.cl, noise-hsv.cl]
    prefix: random.cl
