# ufo fills this file in with printf before it builds it.
exclude: ocl-1liner-skel.cl

programs:
  - files: median.cl
    builds: [-DMEDIAN_BOX_SIZE=3, -DMEDIAN_BOX_SIZE=5]
  - files: "*.cl"
    options: -DBOXSIZE=5 -DEDGE=2
