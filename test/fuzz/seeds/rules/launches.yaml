launches:
  - kernel: run
    global: [8, 4]
    local: [4, 2]
    offset: [0, 2]
    arguments: float3[10] @0 short2=-1,0x10 int[8]<5 local[64] image:uchar4[8,4] sampler null
