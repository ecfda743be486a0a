# Each file is wrapped in a raw string, and the host adds the strings up with text of its own.
programs:
  - sources:
      - common.opencl
      - text: |
          #define BOARD_SIZE 19
          #define NUM_INTERSECTIONS 361
          #define WINOGRAD_M 4
          #define WINOGRAD_ALPHA 6
          #define WTILES 5
      - convolve1.opencl
      - convolve3.opencl
      - text: "#if TCE == 1"
      - clblast/hgemm_tensorcore.opencl
      - text: "#else"
      - clblast/xgemm_part1.opencl
      - clblast/xgemm_part2.opencl
      - clblast/xgemm_part3.opencl
      - clblast/xgemm_batched.opencl
      - text: "#endif"
    options: >-
      -cl-mad-enable -cl-fast-relaxed-math -cl-no-signed-zeros -cl-denorms-are-zero
      -DMWG=32 -DNWG=32 -DKWG=32 -DMDIMC=8 -DNDIMC=8 -DMDIMA=8 -DNDIMB=8 -DKWI=2 -DVWM=2 -DVWN=2
      -DSTRM=0 -DSTRN=0 -DSA=1 -DSB=1 -DTCE=0
    builds: ["", -DUSE_HALF]
